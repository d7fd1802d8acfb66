//! The JSON reports, held to the published schemas.

use std::fs;

use logdoc::check::Request;
use logdoc::rules::Rules;
use logdoc::triage::{Baseline, Fleet, Outcome, Source, Triage};
use logdoc::{Analyzer, analyze};
use serde_json::{Value, json};

fn published(name: &str) -> Value {
    serde_json::from_slice(&fs::read(format!("schema/{name}.schema.json")).unwrap()).unwrap()
}

/// The published schemas leave room for later fields. Closed, they refuse any that they do not describe.
fn closed(mut schema: Value) -> Value {
    let close = |object: &mut Value| object["additionalProperties"] = false.into();
    schema
        .get_mut("$defs")
        .into_iter()
        .flat_map(|it| it.as_object_mut().unwrap().values_mut())
        .for_each(close);
    close(&mut schema);
    schema
}

fn validator(schema: Value) -> impl Fn(&Value) -> Result<(), String> {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("urn:logdoc:schema", schema).unwrap();
    let index = compiler.compile("urn:logdoc:schema", &mut schemas).unwrap();
    move |document| schemas.validate(document, index).map_err(|error| format!("{error:#}"))
}

fn report(log: &[u8]) -> Value {
    serde_json::from_str(&analyze(log).to_json()).unwrap()
}

fn check(facts: &[(&str, &str)], spec: &str) -> Value {
    let mut request = Request::new();
    for (name, value) in facts {
        request.set(name, value).unwrap();
    }
    serde_json::to_value(request.require(spec).unwrap().check()).unwrap()
}

/// Whether `value` has a field of that name, at any depth.
fn has_field(value: &Value, name: &str) -> bool {
    match value {
        Value::Object(fields) => fields.contains_key(name) || fields.values().any(|it| has_field(it, name)),
        Value::Array(items) => items.iter().any(|it| has_field(it, name)),
        _ => false,
    }
}

fn reports() -> Vec<Value> {
    let (mut together, mut reports) = (Analyzer::new(), vec![report(b""), report(b"\x1f\x8b\0\xff")]);
    let mut paths: Vec<_> = fs::read_dir("corpus").unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    for path in paths.iter().filter(|it| it.extension().is_some_and(|it| it == "log")) {
        let log = fs::read(path).unwrap();
        together.read(path.to_str().unwrap(), &log[..]).unwrap();
        reports.push(report(&log));
    }
    reports.push(report(
        b"node1:81:90 [1] NCCL INFO comm 0x1 rank 1 nranks 2 cudaDev 1 busId 60\n\
          [rank1]: RuntimeError: CUDA error: an illegal memory access was encountered\n\
          [rank0]:[Rank 0] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=9, OpType=ALLREDUCE)\n",
    ));
    let mut assuming = Analyzer::new();
    assuming.assume("gpu", "RTX 5090").unwrap();
    assuming.assume("torch", "2.4.0").unwrap();
    reports.extend([together, assuming].map(|it| serde_json::to_value(it.finish()).unwrap()));
    reports
}

fn checks() -> [Value; 5] {
    [
        check(&[("gpu", "A100"), ("driver", "535.104.05"), ("toolkit", "11.2")], "torch==2.4.0+cu121"),
        check(&[("gpu", "RTX 5090"), ("python", "3.12")], "torch==2.4.0"),
        check(&[("gpu", "T4"), ("os", "windows"), ("cudnn", "8.9")], "tensorflow==2.16.1"),
        check(&[("gpu", "GT 730")], "torch==2.4.0"),
        check(&[("gpu", "RTX 9999")], "torch==99.0"),
    ]
}

/// A triage with something in every list.
fn triage() -> Triage {
    let (rules, mut fleet) = (Rules::default(), Fleet::new());
    let mut add = |path: String, is_passing, log: &[u8]| {
        let mut source = Source::new(path);
        (source.is_passing, source.time) = (is_passing, Some("2026-03-02 14:42:21".into()));
        source.read(&rules, log, |it| fleet.add(it));
    };
    for index in 0..10 {
        let on = |host| format!("{host}:81:90 [1] NCCL INFO comm 0x1 rank 1 nranks 2 cudaDev 1 busId 60\n");
        let failure = on("bad") + "[rank1]: RuntimeError: CUDA error: uncorrectable ECC error encountered";
        add(format!("failed-{index}"), false, failure.as_bytes());
        add(format!("passed-{index}"), true, (on("good") + "KeyError: 'loss'").as_bytes());
    }
    add("tests".into(), false, &fs::read("corpus/pytest-many-failures.log").unwrap());
    add("empty".into(), false, b"");
    let earlier = baseline(&rules);
    let files = ["job/0.log", "job/1.log"].map(String::from);
    Source::new("job").read_job(&rules, &files, |_| Ok(&b"ImportError: no"[..]), |it| fleet.add(it));
    fleet.add(Outcome::unreadable("locked", "permission denied"));
    fleet.finish(Some(&earlier))
}

fn baseline(rules: &Rules) -> Baseline {
    let mut fleet = Fleet::new();
    for log in ["RuntimeError: CUDA error: uncorrectable ECC error encountered", "ValueError: gone"] {
        Source::new(log).read(rules, log.as_bytes(), |it| fleet.add(it));
    }
    Baseline::parse(fleet.finish(None).to_json().as_bytes()).unwrap()
}

#[test]
fn the_triage_schemas_describe_all_of_the_output_and_nothing_else() {
    let (triage, parsed) = (triage(), |json: String| serde_json::from_str::<Value>(&json).unwrap());
    let lines: Vec<_> = triage.json_lines().map(parsed).collect();
    for (name, documents) in [("triage", vec![parsed(triage.to_json())]), ("triage-line", lines)] {
        let (schema, validate) = (published(name), validator(closed(published(name))));
        documents.iter().for_each(|it| validate(it).unwrap_or_else(|error| panic!("{error}")));
        assert!(validate(&json!({"schema": 1, "path": "a.log"})).is_err());
        // A fix is held to the report's schema, whose documents have all of its fields.
        let own = schema["$defs"].as_object().into_iter().flatten().filter(|(name, _)| *name != "fix");
        let objects = own.map(|(_, it)| it).chain([&schema]);
        let fields = objects.flat_map(|it| it["properties"].as_object().unwrap().keys());
        let unseen = fields.filter(|field| !documents.iter().any(|it| has_field(it, field)));
        assert_eq!(unseen.collect::<Vec<_>>(), [""; 0]);
    }
}

#[test]
fn the_schemas_describe_all_of_the_output_and_nothing_else() {
    let outputs = [("report", reports()), ("check", checks().to_vec())];
    for (name, documents) in &outputs {
        let validate = validator(closed(published(name)));
        documents.iter().for_each(|it| validate(it).unwrap_or_else(|error| panic!("{error}")));
    }
    // A field that no document has would go unchecked.
    let is_seen = |field: &str| outputs.iter().flat_map(|(_, it)| it).any(|it| has_field(it, field));
    for schema in ["report", "check"].map(published) {
        let objects = schema["$defs"].as_object().unwrap().values().chain([&schema]);
        let fields = objects.flat_map(|it| it["properties"].as_object().unwrap().keys());
        assert_eq!(fields.filter(|it| !is_seen(it)).collect::<Vec<_>>(), [""; 0]);
    }
}

#[test]
fn a_later_field_passes_the_published_schema_but_not_the_closed_one() {
    let failure = report(b"ModuleNotFoundError: No module named 'cv2'");
    for (name, document, pointer) in [
        ("report", failure.clone(), ""),
        ("report", failure, "/incidents/0/causes/0/evidence/0"),
        ("check", check(&[("gpu", "RTX 5090")], "torch==2.4.0"), "/conflicts/0"),
    ] {
        let mut later = document;
        later.pointer_mut(pointer).unwrap()["added_later"] = true.into();
        assert_eq!(validator(published(name))(&later), Ok(()));
        assert!(validator(closed(published(name)))(&later).unwrap_err().contains("added_later"));
    }
}

#[test]
fn a_wrong_document_is_rejected() {
    let failure = report(b"ModuleNotFoundError: No module named 'cv2'");
    let conflict = check(&[("gpu", "RTX 5090")], "torch==2.4.0");
    for (name, document, pointer, value) in [
        ("report", &failure, "/schema", json!(2)),
        ("report", &failure, "/verdict", json!("compatible")),
        ("report", &failure, "/incidents/0/line", json!("1")),
        ("report", &failure, "/incidents/0/action", json!("panic")),
        ("report", &failure, "/incidents/0/causes/0/confidence", json!(97)),
        ("report", &failure, "/incidents/0/causes/0/evidence/0", json!({ "line": 1 })),
        ("check", &conflict, "/verdict", json!("failure")),
        ("check", &conflict, "/fixes/0/commands", json!("pip install torch")),
        ("check", &conflict, "/environment/packages/torch", json!("2.4.0")),
    ] {
        let (validate, mut wrong) = (validator(published(name)), document.clone());
        *wrong.pointer_mut(pointer).unwrap() = value;
        assert_eq!(validate(document), Ok(()));
        assert!(validate(&wrong).unwrap_err().contains(pointer), "{pointer}");
    }
}

#[test]
fn the_schemas_agree_on_what_they_share() {
    let [report, check] = ["report", "check"].map(published);
    for name in ["environment", "gpu", "package", "fix"] {
        assert_eq!(report["$defs"].get(name).unwrap(), &check["$defs"][name], "{name}");
    }
    let triage = published("triage");
    for name in ["evidence", "fix"] {
        assert_eq!(report["$defs"].get(name).unwrap(), &triage["$defs"][name], "{name}");
    }
    let actions = |schema: &Value, name: &str| {
        schema["$defs"][name]["properties"]["action"]["enum"].as_array().unwrap().clone()
    };
    let mut known = actions(&report, "incident");
    assert_eq!(known, actions(&triage, "group"));
    known.push(Value::Null);
    assert_eq!(json!(known), published("triage-line")["properties"]["action"]["enum"]);
}
