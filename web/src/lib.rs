//! The engine of `logdoc.html`. The page's worker calls [`run`] once for each request, and `page/types.d.ts` has the
//! same requests and their results from the other side.

mod check;
mod host;
mod logs;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The inputs are the host's, in the order of `names`.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Request {
    Catalogue,
    Unpack { name: String },
    Diagnose { names: Vec<String>, assumptions: Vec<(String, String)> },
    Redact { names: Vec<String>, text: String },
    Check(check::Form),
}

/// Why a request has no result, and the field of a form that is at fault.
#[derive(Serialize)]
struct Refusal {
    message: String,
    field: Option<String>,
}

impl Refusal {
    fn new(message: impl ToString, field: Option<&str>) -> Self {
        Self { message: message.to_string(), field: field.map(Into::into) }
    }
}

fn answer() -> Result<Value, Refusal> {
    let request = std::io::BufReader::new(host::Input::REQUEST);
    match serde_json::from_reader(request).map_err(|error| Refusal::new(error, None))? {
        Request::Catalogue => Ok(json!(logdoc::web::catalogue())),
        Request::Unpack { name } => logs::unpack(&name),
        Request::Diagnose { names, assumptions } => logs::diagnose(&names, &assumptions),
        Request::Redact { names, text } => logs::redact(&names, &text),
        Request::Check(form) => form.check(),
    }
}

/// Reads a request from the host, and gives it the answer.
#[expect(unsafe_code, reason = "the host finds it by this name, which nothing else has")]
#[unsafe(no_mangle)]
pub extern "C" fn run() {
    let refuse = |refusal: Refusal| host::answer(&json!({ "refusal": refusal }));
    std::panic::set_hook(Box::new(move |panic| {
        refuse(Refusal::new(format!("logdoc has a bug: {panic}"), None))
    }));
    answer().map_or_else(refuse, |result| host::answer(&json!({ "result": result })));
}
