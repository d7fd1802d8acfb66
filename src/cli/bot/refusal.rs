//! Reads an HTTP error: whether it is a rate limit, and until when.

use jiff::fmt::rfc2822::DateTimeParser;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use ureq::http::{HeaderMap, StatusCode};

use super::failure::{Failure, Trouble};

/// No service's window is longer than a day, and a wrong header must not stop the bot for good.
const LONGEST_LIMIT: SignedDuration = SignedDuration::from_hours(24);
const MOST_QUOTED: usize = 200;

pub fn refusal(what: &str, status: StatusCode, headers: &HeaderMap, body: &str, now: Timestamp) -> Failure {
    let text = |name: &str| headers.get(name)?.to_str().ok();
    let is_spent = text("x-ratelimit-remaining") == Some("0");
    let after = text("retry-after").and_then(|it| match it.parse::<u32>() {
        Ok(seconds) => Some(now + SignedDuration::from_secs(seconds.into())),
        Err(_) => DateTimeParser::new().parse_timestamp(it).ok(),
    });
    let reset = text("x-ratelimit-reset").filter(|_| is_spent).or(text("ratelimit-reset"));
    // The reset is cut to a whole second.
    let reset = reset.and_then(|it| Timestamp::from_second(it.parse::<i64>().ok()?.checked_add(1)?).ok());
    let limited = Trouble::Limited(after.or(reset).map(|end| end.min(now + LONGEST_LIMIT)));
    let trouble = match status.as_u16() {
        429 => limited,
        403 if after.is_some() || is_spent || body.contains("rate limit") => limited,
        401 | 403 => Trouble::Denied,
        408 | 409 | 425 | 500.. => Trouble::Passing,
        _ => Trouble::Lasting,
    };
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let reason = ["/message", "/errors/0", "/error"].iter().find_map(|it| json.pointer(it)?.as_str());
    let reason =
        reason.map_or(String::new(), |it| format!(": {}", it.chars().take(MOST_QUOTED).collect::<String>()));
    Failure { trouble, message: format!("{what} gave {status}{reason}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trouble(status: u16, headers: &[(&'static str, &str)], body: &str) -> Trouble {
        let headers =
            headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        refusal("GET /", status.try_into().unwrap(), &headers, body, Timestamp::from_second(1000).unwrap())
            .trouble
    }

    fn until(second: i64) -> Trouble {
        Trouble::Limited(Timestamp::from_second(second).ok())
    }

    #[test]
    fn a_limit_ends_when_the_service_says() {
        assert_eq!(trouble(429, &[("retry-after", "7"), ("ratelimit-reset", "5000")], ""), until(1007));
        assert_eq!(trouble(429, &[("retry-after", "Thu, 01 Jan 1970 01:00:00 GMT")], ""), until(3600));
        assert_eq!(
            trouble(403, &[("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "5000")], ""),
            until(5001)
        );
        assert_eq!(trouble(429, &[("retry-after", "4000000000")], ""), until(87_400));
        assert_eq!(trouble(403, &[], r#"{"message":"a secondary rate limit"}"#), Trouble::Limited(None));
    }

    #[test]
    fn a_refusal_with_requests_to_spare_is_no_limit() {
        assert_eq!(
            trouble(403, &[("x-ratelimit-remaining", "9"), ("x-ratelimit-reset", "5000")], ""),
            Trouble::Denied
        );
        assert_eq!(
            [404, 422, 502].map(|it| trouble(it, &[], "")),
            [Trouble::Lasting, Trouble::Lasting, Trouble::Passing]
        );
    }
}
