//! Compiles `patterns/` into the tables that the library embeds.

use std::error::Error;
use std::hash::{DefaultHasher, Hasher};
use std::path::Path;
use std::{env, fs};

use logdoc_rules::compile::{compile, read_folder};
use logdoc_rules::packed::pack;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=patterns");
    match compile(&read_folder(Path::new("patterns"))?) {
        Ok(rules) => {
            let (packed, mut hasher) = (pack(rules), DefaultHasher::new());
            hasher.write(&packed);
            println!("cargo::rustc-env=LOGDOC_PATTERNS={:016x}", hasher.finish());
            fs::write(Path::new(&env::var("OUT_DIR")?).join("rules.bin"), packed)?;
        }
        Err(problems) => problems.iter().for_each(|problem| println!("cargo::error={problem}")),
    }
    Ok(())
}
