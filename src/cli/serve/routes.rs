//! The routes, and the limits that they share.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{MatchedPath, Request, State as Shared};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use governor::clock::Clock;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::Body as _;
use jiff::Timestamp;
use logdoc::report::inert_json;
use serde_json::{Value, json};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::analyze::{Analyses, analyze};
use super::log;
use super::metrics::Metrics;
use super::signature::Verifier;
use super::state::State;
use super::worker::Bell;
use crate::cli::bot::config::Site;
use crate::cli::bot::forge::Service;
use crate::cli::bot::policy::Policy;

const PATIENCE_WITH_A_BODY: Duration = Duration::from_secs(60);
/// A body must be held whole before its signature can be checked. Few of those over this size are held at once.
const SMALL_BODY: u64 = 256 << 10;
static LARGE_BODIES: Semaphore = Semaphore::const_new(8);

pub struct Server {
    pub policy: Arc<Policy>,
    pub metrics: Arc<Metrics>,
    pub webhooks: Option<Webhooks>,
    pub analyses: Option<Analyses>,
    pub body_bytes: usize,
}

pub struct Webhooks {
    pub service: Service,
    pub site: Site,
    pub verifier: Verifier,
    pub state: Arc<State>,
    pub bell: Arc<Bell>,
    pub limit: DefaultDirectRateLimiter,
}

/// An answer other than success.
pub struct Refusal {
    status: StatusCode,
    why: String,
    retry_after: Option<u64>,
}

pub fn refuse(status: StatusCode, why: impl Into<String>) -> Refusal {
    Refusal { status, why: why.into(), retry_after: None }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let mut response = answer(self.status, &json!({ "error": self.why }));
        response
            .headers_mut()
            .extend(self.retry_after.map(|it| (header::RETRY_AFTER, HeaderValue::from(it))));
        response
    }
}

fn answer(status: StatusCode, body: &Value) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json")], inert_json(&body.to_string()) + "\n")
        .into_response()
}

pub fn router(server: Server) -> Router {
    let server = Arc::new(server);
    Router::new()
        .route("/webhook", post(webhook))
        .route("/v1/analyze", post(analyze))
        .route("/healthz", get(health))
        .route("/metrics", get(metrics))
        .fallback(async || {
            refuse(StatusCode::NOT_FOUND, "the routes are /webhook, /v1/analyze, /healthz and /metrics")
        })
        .method_not_allowed_fallback(async || {
            refuse(StatusCode::METHOD_NOT_ALLOWED, "this route takes another method")
        })
        .layer(from_fn_with_state(server.clone(), counted))
        .with_state(server)
}

async fn counted(Shared(server): Shared<Arc<Server>>, request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map_or("other", MatchedPath::as_str).to_string();
    let mut response = next.run(request).await;
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    server.metrics.request(route, response.status().as_u16());
    response
}

pub fn limit(per_minute: NonZeroU32) -> DefaultDirectRateLimiter {
    RateLimiter::direct(Quota::per_minute(per_minute))
}

pub fn admit(limit: &DefaultDirectRateLimiter) -> Result<(), Refusal> {
    limit.check().map_err(|until| Refusal {
        retry_after: Some(until.wait_time_from(limit.clock().now()).as_secs() + 1),
        ..refuse(StatusCode::TOO_MANY_REQUESTS, "too many requests")
    })
}

/// The whole body, with its share of memory.
pub async fn whole(body: Body, most: usize) -> Result<(Bytes, Option<SemaphorePermit<'static>>), Refusal> {
    let too_large = || refuse(StatusCode::PAYLOAD_TOO_LARGE, format!("the body is over {most} bytes"));
    let read = async {
        let is_small = body.size_hint().upper().is_some_and(|it| it <= SMALL_BODY);
        let share = if is_small { None } else { LARGE_BODIES.acquire().await.ok() };
        (Limited::new(body, most).collect().await, share)
    };
    match tokio::time::timeout(PATIENCE_WITH_A_BODY, read).await {
        Ok((Ok(body), share)) => Ok((body.to_bytes(), share)),
        Ok((Err(error), _)) if error.is::<LengthLimitError>() => Err(too_large()),
        Ok((Err(error), _)) => {
            Err(refuse(StatusCode::BAD_REQUEST, format!("the body cannot be read: {error}")))
        }
        Err(_) => Err(refuse(StatusCode::REQUEST_TIMEOUT, "the body took too long")),
    }
}

/// Runs `work` where it may block.
pub async fn aside<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|_| Err(refuse(StatusCode::INTERNAL_SERVER_ERROR, "logdoc crashed")))
}

async fn webhook(Shared(server): Shared<Arc<Server>>, request: Request) -> Result<Response, Refusal> {
    let (head, body) = request.into_parts();
    let (body, share) = whole(body, server.body_bytes).await?;
    aside(move || {
        let _held_with_the_body = share;
        let Webhooks { service, site, verifier, state, bell, limit } = server
            .webhooks
            .as_ref()
            .ok_or_else(|| refuse(StatusCode::NOT_FOUND, "no [forge] is configured"))?;
        let name = verifier
            .verify(&head.headers, &body, Timestamp::now())
            .map_err(|why| refuse(StatusCode::UNAUTHORIZED, why))?;
        // Only the service's own requests count, so that a stranger cannot use up its share.
        admit(limit)?;
        let event = service.event(name, &body).map_err(|why| {
            log(&format!("a webhook was refused: {why}"));
            refuse(StatusCode::BAD_REQUEST, why)
        })?;
        let target = match event.and_then(|it| it.admitted(&server.policy, site)) {
            Ok(event) => event.target,
            Err(why) => return Ok(answer(StatusCode::OK, &json!({ "ignored": why }))),
        };
        state.enqueue(std::slice::from_ref(&target)).map_err(|failure| {
            log(&format!("{target}: not accepted: {failure}"));
            refuse(StatusCode::SERVICE_UNAVAILABLE, "the queue cannot be written")
        })?;
        bell.ring();
        Ok(answer(StatusCode::ACCEPTED, &json!({ "queued": target.to_string() })))
    })
    .await
}

async fn health(Shared(server): Shared<Arc<Server>>) -> Result<Response, Refusal> {
    aside(move || {
        let unwell = |why: &str| refuse(StatusCode::SERVICE_UNAVAILABLE, why);
        if let Some(Webhooks { state, bell, .. }) = &server.webhooks {
            state.waiting().map_err(|_| unwell("the queue cannot be read"))?;
            if bell.is_stopped() {
                return Err(unwell("the worker has stopped"));
            }
        }
        Ok(answer(StatusCode::OK, &json!({ "status": "ok" })))
    })
    .await
}

async fn metrics(Shared(server): Shared<Arc<Server>>) -> Result<Response, Refusal> {
    aside(move || {
        let waiting = server.webhooks.as_ref().map_or(Ok(0), |it| it.state.waiting());
        let waiting =
            waiting.map_err(|_| refuse(StatusCode::SERVICE_UNAVAILABLE, "the queue cannot be read"))?;
        let kind = [(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")];
        Ok((kind, server.metrics.text(waiting)).into_response())
    })
    .await
}
