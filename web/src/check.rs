//! The request of the check tab.

use logdoc::check::Request;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Refusal;

#[derive(Deserialize)]
pub struct Form {
    facts: Vec<(String, String)>,
    packages: Vec<String>,
    /// The text of a requirements file.
    requirements: String,
    /// The package whose releases are drawn.
    drawn: String,
}

impl Form {
    pub fn check(&self) -> Result<Value, Refusal> {
        let mut request = Request::new();
        for (name, value) in &self.facts {
            request.set(name, value).map_err(|error| Refusal::new(error, Some(name)))?;
        }
        for spec in &self.packages {
            request.require(spec).map_err(|error| Refusal::new(error, Some("packages")))?;
        }
        if !self.requirements.trim().is_empty() {
            request
                .read_requirements("requirements", self.requirements.as_bytes())
                .map_err(|error| Refusal::new(error, Some("requirements")))?;
        }
        Ok(json!({ "check": request.check(), "releases": logdoc::web::releases(&request, &self.drawn) }))
    }
}
