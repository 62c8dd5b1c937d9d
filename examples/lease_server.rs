//! The server that docs/guide-tcp.md tests. It lends named leases to its clients, and gets one thing wrong.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Mutex;

#[derive(Default)]
struct Server {
    clients: BTreeMap<usize, TcpStream>,
    holders: BTreeMap<String, usize>,
}

impl Server {
    fn tell(&self, to: impl Fn(usize) -> bool, line: &str) {
        for (_, mut stream) in self.clients.iter().filter(|(client, _)| to(**client)) {
            let _ = stream.write_all(format!("{line}\r\n").as_bytes());
        }
    }

    fn answer(&mut self, client: usize, line: &str) -> String {
        match line.split_once(' ').unwrap_or((line, "")) {
            ("PING", token) => format!("PONG {token}"),
            ("TAKE", lease) if self.holders.contains_key(lease) => "409 busy".into(),
            ("TAKE", lease) => {
                self.holders.insert(lease.into(), client);
                "200 ok".into()
            }
            ("GIVE", lease) if self.holders.get(lease) == Some(&client) => {
                self.holders.remove(lease);
                self.tell(|other| other != client, &format!("FREE {lease}"));
                "200 ok".into()
            }
            ("GIVE", _) => "403 not yours".into(),
            _ => "400 unknown command".into(),
        }
    }
}

fn serve(server: &Mutex<Server>, client: usize, mut stream: TcpStream) -> io::Result<()> {
    stream.set_nodelay(true)?;
    stream.write_all(b"HELLO lease server\r\n")?;
    server.lock().unwrap().clients.insert(client, stream.try_clone()?);
    for line in BufReader::new(stream).lines().map_while(Result::ok) {
        let mut server = server.lock().unwrap();
        let answer = server.answer(client, &line);
        server.tell(|other| other == client, &answer);
    }
    server.lock().unwrap().clients.remove(&client);
    Ok(())
}

fn main() -> io::Result<()> {
    let port = std::env::args().nth(1).unwrap_or("7000".into());
    let (listener, server) = (TcpListener::bind(format!("127.0.0.1:{port}"))?, &Mutex::default());
    std::thread::scope(|scope| {
        for (client, stream) in listener.incoming().flatten().enumerate() {
            scope.spawn(move || serve(server, client, stream));
        }
    });
    Ok(())
}
