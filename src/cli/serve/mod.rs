//! `logdoc serve`: takes webhooks into a queue on disk, and works it off on one thread.

mod analyze;
mod listen;
mod metrics;
mod poll;
mod routes;
mod signature;
mod state;
mod worker;

use std::path::Path;
use std::sync::Arc;

use jiff::SignedDuration;

use super::bot::config::Config;
use super::bot::policy::Policy;
use super::bot::required_token;
use super::bot::secret::Secret;
use super::terminal::say;
use analyze::Analyses;
use metrics::Metrics;
use poll::Poll;
use routes::{Server, Webhooks};
use signature::Verifier;
use state::State;
use worker::{Bell, Worker};

pub fn run(path: &Path) -> Result<(), String> {
    let config = Config::load(path)?;
    let (policy, metrics, settings) =
        (Arc::new(Policy::new(&config)?), Arc::new(Metrics::new()), &config.server);
    let api_token = Secret::find(settings.api_token_file.as_deref(), "LOGDOC_API_TOKEN")?;
    let analyses = api_token
        .map(|it| it.reveal())
        .transpose()?
        .map(|it| Analyses::new(&it, settings.analyses_per_minute));
    let (webhooks, worker) = match &config.forge {
        Some(_) => {
            bot(&config, &policy, &metrics).map(|(webhooks, worker)| (Some(webhooks), Some(worker)))?
        }
        None if analyses.is_some() => (None, None),
        None => return Err("there is nothing to serve: add a [forge] table, or set LOGDOC_API_TOKEN".into()),
    };
    let listener = listen::bind(settings.listen)?;
    let bell = webhooks.as_ref().map(|it| it.bell.clone());
    let worker = worker.map(|it| std::thread::spawn(|| it.run()));
    let server = Server { policy, metrics, webhooks, analyses, body_bytes: settings.body_bytes };
    let served =
        listen::until_signalled(listener, routes::router(server), || bell.iter().for_each(|it| it.stop()));
    bell.iter().for_each(|it| it.stop());
    worker.map(|it| it.join()).transpose().map_err(|_| "the worker had crashed")?;
    served.inspect(|()| log("stopped"))
}

fn bot(config: &Config, policy: &Arc<Policy>, metrics: &Arc<Metrics>) -> Result<(Webhooks, Worker), String> {
    let (site, settings) = (config.forge.clone().unwrap_or_default(), &config.server);
    let (Some(service), Some(_)) = (site.kind, &site.url) else {
        return Err("[forge] needs a kind (github, gitlab, gitea or discourse) and a url".into());
    };
    let projects = service.projects(&site)?;
    let forge = service.connect(&site, Some(required_token(&site)?))?;
    let secret = Secret::find(settings.secret_file.as_deref(), "LOGDOC_WEBHOOK_SECRET")?
        .ok_or("webhooks must be signed: set LOGDOC_WEBHOOK_SECRET, or secret_file in [server]")?;
    let verifier = Verifier::new(service, &secret.reveal()?)?;
    let (state, bell) = (Arc::new(State::open(&settings.state)?), Arc::new(Bell::default()));
    let poll = Poll::new(projects, SignedDuration::from_secs(settings.poll_seconds.into()));
    let worker = Worker {
        policy: policy.clone(),
        forge,
        state: state.clone(),
        bell: bell.clone(),
        metrics: metrics.clone(),
        poll,
    };
    let limit = routes::limit(settings.webhooks_per_minute);
    Ok((Webhooks { service, site, verifier, state, bell, limit }, worker))
}

fn log(message: &str) {
    say(&format!("logdoc: {message}"));
}
