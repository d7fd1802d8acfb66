//! `POST /v1/analyze`.

use std::num::{NonZeroU32, NonZeroUsize};
use std::sync::Arc;

use axum::extract::{Request, State as Shared};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use clap::ValueEnum;
use governor::DefaultDirectRateLimiter;
use logdoc::Analyzer;
use tokio::sync::Semaphore;

use super::routes::{Refusal, Server, admit, aside, limit, refuse, whole};
use super::signature::Password;
use crate::cli::arguments::ReportFormat;
use crate::cli::diagnose::{assume, written};

pub struct Analyses {
    token: Password,
    limit: DefaultDirectRateLimiter,
    processors: Arc<Semaphore>,
}

impl Analyses {
    pub fn new(token: &str, per_minute: NonZeroU32) -> Self {
        let processors = Semaphore::new(std::thread::available_parallelism().map_or(1, NonZeroUsize::get));
        Self { token: Password::new(token), limit: limit(per_minute), processors: processors.into() }
    }
}

pub async fn analyze(Shared(server): Shared<Arc<Server>>, request: Request) -> Result<Response, Refusal> {
    let analyses = server
        .analyses
        .as_ref()
        .ok_or_else(|| refuse(StatusCode::NOT_FOUND, "/v1/analyze is off, since it has no token"))?;
    let (head, body) = request.into_parts();
    let credentials =
        head.headers.get(header::AUTHORIZATION).and_then(|it| it.to_str().ok()?.split_once(' '));
    if !credentials.is_some_and(|(scheme, token)| {
        scheme.eq_ignore_ascii_case("bearer") && analyses.token.is(token.trim())
    }) {
        let refusal = refuse(StatusCode::UNAUTHORIZED, "give the API token as `Authorization: Bearer TOKEN`");
        return Ok(([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response());
    }
    admit(&analyses.limit)?;
    let (log, share) = whole(body, server.body_bytes).await?;
    let processor = analyses.processors.clone().acquire_owned().await;
    aside(move || {
        let _held_until_done = (share, processor);
        let wrong = |why| refuse(StatusCode::BAD_REQUEST, why);
        let (mut analyzer, mut format) = (Analyzer::with_rules(&server.policy.rules, 1), ReportFormat::Json);
        for (name, value) in
            url::form_urlencoded::parse(head.uri.query().unwrap_or("").replace('+', "%2B").as_bytes())
        {
            match &*name {
                "format" => {
                    format = ReportFormat::from_str(&value, false).map_err(|_| {
                        wrong(format!("format is json, text, markdown, html or junit, not `{value}`"))
                    })?;
                }
                // `+` is a space in `gpu=RTX+5090`, and itself in `torch=2.4.0+cu121`.
                "assume" if value.starts_with("gpu=") => {
                    assume(&mut analyzer, &value.replace('+', " ")).map_err(wrong)?
                }
                "assume" => assume(&mut analyzer, &value).map_err(wrong)?,
                _ => return Err(wrong(format!("the parameters are format and assume, not `{name}`"))),
            }
        }
        analyzer.read("the body", &log[..]).map_err(|error| wrong(error.to_string()))?;
        let kind = match format {
            ReportFormat::Json => "application/json",
            ReportFormat::Text => "text/plain; charset=utf-8",
            ReportFormat::Markdown => "text/markdown; charset=utf-8",
            ReportFormat::Html => "text/html; charset=utf-8",
            ReportFormat::Junit => "application/xml",
        };
        Ok(([(header::CONTENT_TYPE, kind)], written(&analyzer.finish(), format, Default::default()))
            .into_response())
    })
    .await
}
