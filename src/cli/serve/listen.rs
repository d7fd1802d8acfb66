//! Accepts connections, with limits on their number and pace, until a signal says to stop.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use super::log;

/// Well under the usual limit of 1,024 open files.
const MOST_CONNECTIONS: usize = 512;
/// For a request's head, and so for an idle connection too.
const PATIENCE: Duration = Duration::from_secs(30);

pub fn bind(address: SocketAddr) -> Result<std::net::TcpListener, String> {
    std::net::TcpListener::bind(address).map_err(|error| format!("cannot listen on {address}: {error}"))
}

/// Calls `stopping` on the signal, and returns once the requests in hand are answered.
pub fn until_signalled(
    listener: std::net::TcpListener,
    router: Router,
    stopping: impl FnOnce(),
) -> Result<(), String> {
    let failed = |error: io::Error| format!("cannot serve: {error}");
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build().map_err(failed)?;
    let served = runtime.block_on(serve(listener, router, stopping));
    // An analysis whose caller has gone may still be running.
    runtime.shutdown_background();
    served.map_err(failed)
}

/// `axum::serve` would wait for ever on a client that sends half a request.
async fn serve(listener: std::net::TcpListener, router: Router, stopping: impl FnOnce()) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let (listener, room) = (TcpListener::from_std(listener)?, Arc::new(Semaphore::new(MOST_CONNECTIONS)));
    let (mut signal, open) = (std::pin::pin!(signal()?), GracefulShutdown::new());
    log(&format!("listening on http://{}", listener.local_addr()?));
    loop {
        let next = async { (room.clone().acquire_owned().await, listener.accept().await) };
        let (seat, accepted) = tokio::select! { next = next => next, () = &mut signal => break };
        let Ok((stream, _)) =
            accepted.inspect_err(|error| log(&format!("cannot accept a connection: {error}")))
        else {
            tokio::time::sleep(Duration::from_secs(1)).await;
            continue;
        };
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(PATIENCE)
            .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router.clone()));
        let connection = open.watch(connection);
        tokio::spawn(async move { (connection.await, seat) });
    }
    drop(listener);
    stopping();
    if tokio::time::timeout(PATIENCE, open.shutdown()).await.is_err() {
        log("some requests did not end in time");
    }
    Ok(())
}

#[cfg(unix)]
fn signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! { _ = terminate.recv() => (), _ = interrupt.recv() => () }
    })
}

#[cfg(not(unix))]
fn signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or(()) })
}
