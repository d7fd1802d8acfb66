//! nvidia-smi's other reports: `-q`, `-q -x`, `--version` and `--query-gpu` as CSV.

use logdoc_rules::fact::Key;
use logdoc_rules::value::Value;
use nom::bytes::complete::{take_till1, take_while1};
use nom::character::complete::char;
use nom::sequence::delimited;
use nom::{IResult, Parser};

use super::{Format, shell};
use crate::extract::lines::Line;
use crate::extract::observation::Standing::Stated;
use crate::extract::reader::{Claim, Reader};

const OPENINGS: [&str; 3] = ["NVSMI LOG", "<nvidia_smi_log>", "NVIDIA-SMI version"];
pub const FORMAT: Format = Format::new(
    &[OPENINGS[0], OPENINGS[1], OPENINGS[2], "driver_version", "compute_cap", "memory.total", "memory.used"],
    read,
);

/// `-q` prints some three hundred lines a GPU, and XML as many more for its clocks.
const EXTENT: usize = 8000;
const MOST_ROWS: usize = 64;

/// The facts of a report that has the same fields for each GPU.
#[derive(Default)]
struct Fields {
    names: Vec<String>,
    /// The current GPU's memory, and the line and sizes of the fullest one's.
    total: Option<u64>,
    fullest: Option<(Line, u64, u64)>,
    strictest: Option<(Line, &'static str)>,
    processes: Option<(Line, u64)>,
}

/// A field's name as XML spells it: `Driver Version` and `memory.total [MiB]` give `driver_version` and `memory_total`.
fn field_name(label: &str) -> String {
    label.split(" [").next().unwrap_or(label).trim().to_ascii_lowercase().replace([' ', '.', '-'], "_")
}

/// `<name>value</name>`, or an opening tag alone.
fn element(text: &str) -> IResult<&str, &str> {
    delimited(char('<'), take_while1(|c: char| c.is_ascii_lowercase() || c == '_'), char('>')).parse(text)
}

fn field(text: &str) -> (String, &str) {
    let inner = |rest| take_till1::<_, _, ()>(|c| c == '<').parse(rest).map_or("", |(_, value)| value);
    let (label, value) = match element(text) {
        Ok((rest, name)) => (name, inner(rest)),
        Err(_) => text.split_once(':').unwrap_or((text, "")),
    };
    (field_name(label), value.trim())
}

/// With `nounits`, a size is in MiB.
fn size(text: &str) -> Option<u64> {
    text.trim_end_matches(" MiB").parse::<u64>().ok()?.checked_mul(1 << 20)
}

impl Fields {
    fn take(&mut self, reader: &mut Reader, line: &Line, name: &str, value: &str) {
        match name {
            "driver_version" | "kmd_version" => reader.state(line, Key::Driver, value, Stated),
            "cuda_version" | "cuda_umd_version" => reader.state(line, Key::DriverCuda, value, Stated),
            "nvidia_smi_version" => reader.state(line, Key::Smi, value, Stated),
            "attached_gpus" | "count" => reader.state(line, Key::GpuCount, value, Stated),
            "compute_cap" => reader.state(line, Key::Capability, value, Stated),
            "product_name" | "name" if !self.names.iter().any(|known| known == value) => {
                self.names.push(value.into());
                reader.state(line, Key::Gpu, value, Stated);
            }
            "memory_total" => self.total = size(value),
            "memory_used" => {
                let is_fuller =
                    |(used, _): &(u64, u64)| self.fullest.as_ref().is_none_or(|(_, most, _)| used > most);
                if let Some((used, total)) = size(value).zip(self.total).filter(is_fuller) {
                    self.fullest = Some((line.clone(), used, total));
                }
            }
            "compute_mode" => {
                let modes = ["default", "exclusive", "prohibited"];
                let mode = modes.into_iter().find(|mode| value.to_ascii_lowercase().starts_with(mode));
                if mode > self.strictest.as_ref().map(|(_, mode)| *mode) {
                    self.strictest = mode.map(|mode| (line.clone(), mode));
                }
            }
            "type" if value == "C" || value == "M+C" => {
                self.processes.get_or_insert((line.clone(), 0)).1 += 1
            }
            _ => {}
        }
    }

    fn state(self, reader: &mut Reader) {
        if let Some((line, used, total)) = self.fullest {
            reader.record(&line, Key::MemoryUsed, Value::Size(used), Stated, "");
            reader.record(&line, Key::MemoryTotal, Value::Size(total), Stated, "");
        }
        if let Some((line, mode)) = self.strictest {
            reader.state(&line, Key::ComputeMode, mode, Stated);
        }
        if let Some((line, count)) = self.processes {
            reader.record(&line, Key::GpuProcesses, Value::Number(count), Stated, "");
        }
    }
}

/// Reads `label : value` lines or elements, under headings that have no value.
fn listing(reader: &mut Reader, first: &Line, fields: &mut Fields) {
    let is_heading = |text: &str| text.split(' ').count() <= 6 && !text.contains([':', '=', ',', '|']);
    let belongs = |line: &Line| {
        let text = line.text.as_str();
        let is_field = text.starts_with('<') || text.contains(" : ") || text.ends_with(" :");
        !shell::is_prompt(text) && (is_field || is_heading(text) || text.starts_with("GPU 0"))
    };
    let mut heading = String::new();
    for line in
        std::iter::once(first.clone()).chain(reader.lines.after(first).take(EXTENT).take_while(belongs))
    {
        reader.claim(&line, Claim::Read);
        match field(&line.text) {
            (name, "") => heading = name,
            (name, value) if heading == "fb_memory_usage" && ["total", "used"].contains(&name.as_str()) => {
                fields.take(reader, &line, &format!("memory_{name}"), value)
            }
            // A bare `Name` is a process's here, and a bare `Count` anything's.
            (name, value) if name != "name" && name != "count" => fields.take(reader, &line, &name, value),
            _ => {}
        }
    }
}

fn table(reader: &mut Reader, header: &Line, fields: &mut Fields) {
    const TELLING: [&str; 4] = ["driver_version", "compute_cap", "memory_total", "memory_used"];
    let names: Vec<_> = header.text.split(", ").map(field_name).collect();
    let is_name = |name: &String| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if !names.iter().all(is_name) || !names.iter().any(|name| TELLING.contains(&name.as_str())) {
        return;
    }
    let is_row = |line: &Line| line.text.split(", ").count() == names.len() && !shell::is_prompt(&line.text);
    for row in reader.lines.texts_after(header).take(MOST_ROWS).take_while(is_row) {
        reader.claim(&row, Claim::Read);
        let mut cells: Vec<_> = names.iter().zip(row.text.split(", ")).collect();
        cells.sort_by_key(|(name, _)| *name == "memory_used");
        cells.into_iter().for_each(|(name, value)| fields.take(reader, &row, name, value));
    }
}

fn read(reader: &mut Reader, line: &Line) {
    let mut fields = Fields::default();
    if OPENINGS.iter().any(|opening| line.text.trim_start_matches('=').starts_with(opening)) {
        listing(reader, line, &mut fields);
    } else if ["driver_version", "compute_cap", "memory"].iter().any(|it| line.text.contains(it))
        && line.text.contains(['_', '['])
        && line.text.starts_with(|c: char| c.is_ascii_lowercase())
    {
        table(reader, line, &mut fields);
    }
    fields.state(reader);
}

#[cfg(test)]
mod tests {
    use crate::extract::testing::check;

    const FACTS: &str = "compute_mode=exclusive; driver=535.104.05; driver_cuda=12.2; gpu=Tesla T4; gpu_count=1; \
                         gpu_processes=1; memory_total=15.0 GiB; memory_used=900 MiB";

    #[test]
    fn the_query_gives_the_frame_buffer_and_no_other_memory() {
        check(
            "==============NVSMI LOG==============

Driver Version                            : 535.104.05
CUDA Version                              : 12.2
Attached GPUs                             : 1
GPU 00000000:00:04.0
    Product Name                          : Tesla T4
    FB Memory Usage
        Total                             : 15360 MiB
        Used                              : 900 MiB
    BAR1 Memory Usage
        Total                             : 32768 MiB
        Used                              : 2000 MiB
    Compute Mode                          : Exclusive_Process
    Processes
        Process ID                        : 41
            Type                          : C
            Name                          : python",
            FACTS,
        );
    }

    #[test]
    fn xml_gives_the_same() {
        check(
            "<nvidia_smi_log>
	<driver_version>535.104.05</driver_version>
	<cuda_version>12.2</cuda_version>
	<attached_gpus>1</attached_gpus>
	<gpu id=\"00000000:00:04.0\">
		<product_name>Tesla T4</product_name>
		<fb_memory_usage>
			<total>15360 MiB</total>
			<used>900 MiB</used>
		</fb_memory_usage>
		<bar1_memory_usage>
			<total>32768 MiB</total>
			<used>2000 MiB</used>
		</bar1_memory_usage>
		<compute_mode>Exclusive_Process</compute_mode>
		<processes>
			<type>C</type>",
            FACTS,
        );
    }

    #[test]
    fn csv_columns_come_in_any_order() {
        check(
            "name, memory.used [MiB], memory.total [MiB], driver_version\nTesla T4, 10, 15360, 535.54\nTesla T4, 900, 15360, 535.54",
            "driver=535.54; gpu=Tesla T4; memory_total=15.0 GiB; memory_used=900 MiB",
        );
    }

    #[test]
    fn the_cuda_version_of_nvidia_smi_is_no_toolkit() {
        check(
            "NVIDIA-SMI version  : 580.65.06\nDRIVER version      : 580.65.06\nCUDA Version        : 13.0",
            "driver=580.65.06; driver_cuda=13.0; smi=580.65.06",
        );
    }
}
