//! `papi_version` and `papi_error_codes`.

use std::io::Write;
use std::process::ExitCode;

use papi::ErrorCode;
use serde_json::json;

use super::{Json, Outcome, rule};
use crate::output;

pub fn version(json: Json, out: &mut dyn Write) -> Outcome {
    let version = super::version();
    let own = env!("CARGO_PKG_VERSION");
    match json.wanted {
        true => output::json(
            out,
            &json!({ "papi_version": version, "papi_rs_version": own }),
        )?,
        false => writeln!(out, "PAPI Version: {version}")?,
    }
    Ok(ExitCode::SUCCESS)
}

pub fn error_codes(json: Json, out: &mut dyn Write) -> Outcome {
    let errors = ErrorCode::all().map(|code| (code.number(), code.name(), code.text()));
    if json.wanted {
        let entry = |(code, name, text)| json!({ "code": code, "name": name, "text": text });
        output::json(out, &json!({ "errors": Vec::from_iter(errors.map(entry)) }))?;
        return Ok(ExitCode::SUCCESS);
    }
    let rule = rule('-', 34);
    writeln!(
        out,
        "\n{rule}\nFor PAPI Version: {}\n{rule}",
        super::version()
    )?;
    for (code, _, text) in errors {
        writeln!(out, "Error code {code:4}: {text}")?;
    }
    writeln!(
        out,
        "There are {} error codes defined\n{rule}\n",
        ErrorCode::all().len()
    )?;
    Ok(ExitCode::SUCCESS)
}
