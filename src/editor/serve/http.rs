//! A minimal HTTP server side: one request of bounded size for each connection.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

const MAX_HEAD: usize = 32 * 1024;
const MAX_BODY: usize = 8 * 1024 * 1024;
const TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Request {
    pub method: String,
    pub path: String,
    headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

pub(super) struct Response {
    pub status: &'static str,
    pub content_type: &'static str,
    pub body: Vec<u8>,
}

impl Request {
    pub fn read(stream: &mut TcpStream) -> io::Result<Request> {
        stream.set_read_timeout(Some(TIMEOUT))?;
        stream.set_write_timeout(Some(TIMEOUT))?;
        let (mut bytes, mut chunk) = (Vec::new(), [0; 4096]);
        loop {
            let count = stream.read(&mut chunk)?;
            bytes.extend(&chunk[..count]);
            let mut headers = [httparse::EMPTY_HEADER; 100];
            let mut head = httparse::Request::new(&mut headers);
            let httparse::Status::Complete(length) = head.parse(&bytes).map_err(io::Error::other)? else {
                if count == 0 || bytes.len() > MAX_HEAD {
                    return Err(io::Error::other("the request's head is cut short or too long"));
                }
                continue;
            };
            let text = |header: &httparse::Header<'_>| {
                (header.name.to_ascii_lowercase(), String::from_utf8_lossy(header.value).into_owned())
            };
            let mut request = Request {
                method: head.method.unwrap_or_default().to_owned(),
                path: head.path.unwrap_or_default().to_owned(),
                headers: head.headers.iter().map(text).collect(),
                body: bytes[length..].to_vec(),
            };
            let size = request.header("content-length").map_or(Some(0), |size| size.parse().ok());
            let too_long = || io::Error::other("the request's body is too long");
            let (size, have) = (size.filter(|&size| size <= MAX_BODY).ok_or_else(too_long)?, request.body.len());
            request.body.resize(size, 0);
            stream.read_exact(&mut request.body[have.min(size)..])?;
            return Ok(request);
        }
    }

    /// `name` is in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(found, _)| found == name).map(|(_, value)| value.as_str())
    }
}

impl Response {
    pub fn ok(content_type: &'static str, body: impl Into<Vec<u8>>) -> Response {
        Response { status: "200 OK", content_type, body: body.into() }
    }

    pub fn refusal(status: &'static str) -> Response {
        Response { status, content_type: "text/plain", body: status.into() }
    }

    pub fn write(&self, stream: &mut TcpStream) -> io::Result<()> {
        let head = format!(
            "HTTP/1.1 {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: close\r\nCache-Control: no-store\r\n\
             X-Content-Type-Options: nosniff\r\nX-Frame-Options: DENY\r\nCross-Origin-Resource-Policy: same-origin\r\n\
             Referrer-Policy: same-origin\r\n\r\n",
            self.status,
            self.content_type,
            self.body.len(),
        );
        // Without this, the body would wait for the head to be acknowledged.
        stream.set_nodelay(true)?;
        stream.write_all(head.as_bytes())?;
        stream.write_all(&self.body)
    }
}
