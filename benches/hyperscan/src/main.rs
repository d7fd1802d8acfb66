//! The speed benchmark's peer: counts matches with the system's Hyperscan or Vectorscan.
//!
//! `compile LITERALS DATABASE` is a step of its own, so that `count DATABASE` on standard input is timed without it.

use std::error::Error;
use std::fs;
use std::io::{self, Read};

use hyperscan::prelude::*;
use hyperscan::{Literal, Literals, SerializedDatabase};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["compile", literals, database] => {
            let literals: Literals =
                fs::read_to_string(literals)?.lines().map(Literal::new).collect::<Result<_, _>>()?;
            let compiled: BlockDatabase = literals.build()?;
            fs::write(database, &*compiled.serialize()?)?;
        }
        ["count", database] => {
            let compiled: BlockDatabase = fs::read(database)?.deserialize()?;
            let (scratch, mut buffer, mut count) = (compiled.alloc_scratch()?, vec![0; 256 << 10], 0_u64);
            // Block mode is its fastest, and misses only the matches that span two reads.
            while let length @ 1.. = io::stdin().read(&mut buffer)? {
                compiled.scan(&buffer[..length], &scratch, |_, _, _, _| {
                    count += 1;
                    Matching::Continue
                })?;
            }
            println!("{count}");
        }
        _ => return Err("usage: compile LITERALS DATABASE | count DATABASE".into()),
    }
    Ok(())
}
