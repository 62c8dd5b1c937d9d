//! TLS over TCP. The server's certificate and name are always verified.

use std::io;
use std::path::Path;
use std::sync::Arc;

use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName};
use tokio_rustls::rustls::{ClientConfig, RootCertStore, crypto};

use crate::{Adapter, Link, Tcp, async_trait};

#[derive(Clone)]
pub struct Tls {
    tcp: Tcp,
    host: ServerName<'static>,
    connector: TlsConnector,
}

impl Tls {
    /// Trusts the authorities in `ca_file`, which is PEM, and no others; or else those of the system.
    pub fn new(address: &str, ca_file: Option<&Path>) -> io::Result<Self> {
        let host = address.rsplit_once(':').map_or(address, |(host, _)| host).trim_matches(['[', ']']);
        let host = ServerName::try_from(host.to_owned())
            .map_err(|_| io::Error::other(format!("`{host}` is not a name that a certificate can hold")))?;
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, which the docs state")]
        let provider = crypto::ring::default_provider();
        let config = ClientConfig::builder_with_provider(Arc::new(provider))
            .with_safe_default_protocol_versions()
            .map_err(io::Error::other)?
            .with_root_certificates(authorities(ca_file)?)
            .with_no_client_auth();
        Ok(Self { tcp: Tcp::new(address), host, connector: Arc::new(config).into() })
    }
}

fn authorities(ca_file: Option<&Path>) -> io::Result<RootCertStore> {
    let place = ca_file.map_or("the system's trust store".into(), Path::to_string_lossy);
    let certificates = match ca_file {
        Some(path) => CertificateDer::pem_file_iter(path)
            .and_then(Iterator::collect)
            .map_err(|error| io::Error::other(format!("cannot read {place}: {error}")))?,
        None => rustls_native_certs::load_native_certs().certs,
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    if roots.is_empty() {
        return Err(io::Error::other(format!("{place} holds no certificate in PEM form")));
    }
    Ok(roots)
}

#[async_trait]
impl Adapter for Tls {
    fn name(&self) -> String {
        self.tcp.name()
    }

    async fn open(&self) -> io::Result<Link> {
        self.connector.connect(self.host.clone(), self.tcp.connect().await?).await.map(Link::new)
    }
}
