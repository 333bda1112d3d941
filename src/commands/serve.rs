use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};

use anyhow::{Context, Result};
use search::ModelSource;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use web::Portal;

use crate::settings::{NetworkArgs, Settings, StoreArgs};
use crate::{output, process};

const USUAL_ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 8080);

/// Serve the search portal and the catalogue's APIs
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    listen: ListenArgs,
    #[command(flatten)]
    store: StoreArgs,
    #[command(flatten)]
    network: NetworkArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let (store, fetcher) = self.network.fetcher_with(&self.store, settings)?;
        let model = settings.model(store.folder());
        let portal = Portal::new(store, fetcher, settings.portal.clone(), model.clone())?;
        let runtime = process::runtime()?;
        let stop = process::stop_signal(&runtime);
        let listener = self.listen.bind(&runtime)?;
        announce(&listener, &model)?;
        runtime.block_on(portal.serve(listener, stop))?;
        runtime.shutdown_background();
        Ok(())
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Portal")]
pub struct ListenArgs {
    /// A port, or an address and port; 0.0.0.0:8080 lets other machines in [default: 127.0.0.1:8080]
    #[arg(long, env = "DEEPSONDE_LISTEN", value_name = "ADDRESS", value_parser = socket_address)]
    listen: Option<SocketAddr>,
}

impl ListenArgs {
    pub fn bind(&self, runtime: &Runtime) -> Result<TcpListener> {
        let address = self.listen.unwrap_or(USUAL_ADDRESS);
        let bound = runtime.block_on(TcpListener::bind(address));
        bound.map_err(|error| anyhow::anyhow!("cannot listen on {address}: {error}; choose another with --listen"))
    }

    /// Takes any free port where none is named and the usual one is in use.
    pub fn bind_anywhere(&self, runtime: &Runtime) -> Result<TcpListener> {
        let any_port = Self { listen: Some(SocketAddr::new(USUAL_ADDRESS.ip(), 0)) };
        self.bind(runtime).or_else(|error| if self.listen.is_some() { Err(error) } else { any_port.bind(runtime) })
    }
}

pub fn announce(listener: &TcpListener, model: &ModelSource) -> Result<()> {
    output::note(format_args!("The portal is at {} (Ctrl-C stops it)", home(listener)?));
    if *model != ModelSource::Off && model.folder().is_none() {
        tracing::info!("{}", super::model::NO_MODEL);
    }
    Ok(())
}

/// The address of the first page.
pub fn home(listener: &TcpListener) -> Result<String> {
    Ok(format!("http://{}/", listener.local_addr().context("cannot tell which port is in use")?))
}

fn socket_address(text: &str) -> Result<SocketAddr, &'static str> {
    if let Ok(port) = text.trim_start_matches(':').parse() {
        return Ok(SocketAddr::new(USUAL_ADDRESS.ip(), port));
    }
    let found = text.to_socket_addrs().ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    found.ok_or("give a port, or an address and port such as 127.0.0.1:8080")
}
