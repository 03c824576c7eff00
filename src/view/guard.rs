//! What every request must pass, and what every answer carries.

use axum::extract::Request;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, HOST, TRANSFER_ENCODING, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::uri::Authority;
use axum::http::{HeaderName, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

const LONGEST_ADDRESS: usize = 4096;

const HEADERS: [(HeaderName, &str); 3] = [
    (CACHE_CONTROL, "no-store"),
    (CONTENT_SECURITY_POLICY, "default-src 'self'; img-src 'self' blob:; frame-ancestors 'none'"),
    (X_CONTENT_TYPE_OPTIONS, "nosniff"),
];

pub async fn guard(request: Request, next: Next) -> Response {
    match refusal(&request) {
        Some(refusal) => (HEADERS, refusal).into_response(),
        None => (HEADERS, next.run(request).await).into_response(),
    }
}

fn refusal(request: &Request) -> Option<(StatusCode, &'static str)> {
    let (headers, uri) = (request.headers(), request.uri());
    // Another site can point a name of its own at this machine. The port may differ, as it does through a tunnel.
    let host = headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let is_own = |host: Authority| ["127.0.0.1", "localhost"].iter().any(|own| host.host().eq_ignore_ascii_case(own));
    let is_from_elsewhere = headers.get("sec-fetch-site").is_some_and(|site| site != "same-origin" && site != "none");
    if !host.is_some_and(is_own) {
        Some((StatusCode::MISDIRECTED_REQUEST, "this server answers only as 127.0.0.1 or localhost"))
    } else if uri.path().len() + uri.query().map_or(0, str::len) > LONGEST_ADDRESS {
        Some((StatusCode::URI_TOO_LONG, "an address can have at most 4,096 characters"))
    } else if headers.contains_key(TRANSFER_ENCODING) || headers.get(CONTENT_LENGTH).is_some_and(|length| length != "0")
    {
        Some((StatusCode::PAYLOAD_TOO_LARGE, "no request has a body"))
    } else if is_from_elsewhere && uri.path() != "/" {
        Some((StatusCode::FORBIDDEN, "other sites can link to the page, but not use the server"))
    } else {
        None
    }
}
