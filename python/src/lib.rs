//! The engine behind the `logdoc_gpu` Python package, which gives these functions their public form.

#[pyo3::pymodule]
mod _native {
    use logdoc::check::Request;
    use logdoc::report::TextStyle;
    use logdoc::{Analyzer, InvalidValue};
    use logdoc_rules::fact::Key;
    use pyo3::exceptions::PyValueError;
    use pyo3::prelude::*;
    use pyo3::types::PyBytes;

    type Facts = Vec<(String, String)>;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn value_error(error: InvalidValue) -> PyErr {
        PyValueError::new_err(error.to_string())
    }

    /// The report as JSON, text and Markdown. Of `modules`, those that are no known package are left out.
    #[pyfunction]
    #[pyo3(signature = (log, assumed, *, modules = None, width = None, colour = false))]
    fn analyze(
        py: Python<'_>,
        log: &[u8],
        assumed: Facts,
        modules: Option<Facts>,
        width: Option<usize>,
        colour: bool,
    ) -> PyResult<(String, String, String)> {
        py.detach(|| {
            let mut analyzer = Analyzer::new();
            for (name, value) in &assumed {
                analyzer.assume(name, value).map_err(value_error)?;
            }
            // A module called `driver` or `cudnn` does not have the version of that fact.
            for (name, version) in modules.iter().flatten().filter(|(name, _)| Key::named(name).is_none()) {
                let _ = analyzer.assume(name, version);
            }
            analyzer.read("the log", log)?;
            let (report, mut style) = (analyzer.finish(), TextStyle::default());
            (style.width, style.colour) = (width.unwrap_or(style.width), colour);
            Ok((report.to_json(), report.to_text(style), report.to_markdown()))
        })
    }

    /// The result as JSON and text. `requirements` is a file's name and content.
    #[pyfunction]
    fn check(
        py: Python<'_>,
        facts: Facts,
        specs: Vec<String>,
        requirements: Option<(String, Bound<'_, PyBytes>)>,
    ) -> PyResult<(String, String)> {
        let requirements = requirements.as_ref().map(|(name, content)| (name, content.as_bytes()));
        py.detach(|| {
            let mut request = Request::new();
            for (name, value) in &facts {
                request.set(name, value).map_err(value_error)?;
            }
            for spec in &specs {
                request.require(spec).map_err(value_error)?;
            }
            if let Some((name, content)) = requirements {
                let unusable = |error| PyValueError::new_err(format!("cannot read {name}: {error}"));
                request.read_requirements(name, content).map_err(unusable)?;
            }
            let check = request.check();
            Ok((check.to_json(), check.to_text(TextStyle::default())))
        })
    }
}
