use std::process::Command;
use std::{env, fs};

use papi::Region;

use crate::{assert_faults, output_of, touch_pages};

const FOLDER: &str = "PAPI_OUTPUT_DIRECTORY";

fn mark_regions() {
    let outer = Region::begin("outer").unwrap();
    papi::region("closure", || touch_pages(1000)).unwrap();
    {
        let _dropped = Region::begin("dropped").unwrap();
        touch_pages(2000);
    }
    outer.record().unwrap();
    outer.end().unwrap();
    touch_pages(4000);
}

/// The report is written at exit, so the test runs itself in a second process.
#[test]
fn regions_are_in_the_report() {
    if env::var_os("MARK_REGIONS").is_some() {
        return mark_regions();
    }
    let folder = tempfile::tempdir().unwrap();
    let mut again = Command::new(env::current_exe().unwrap());
    again.args(["--exact", "region::regions_are_in_the_report"]);
    again.envs([("MARK_REGIONS", "1"), ("PAPI_EVENTS", "perf::PAGE-FAULTS")]);
    output_of(again.env(FOLDER, folder.path()));
    let mut files = fs::read_dir(folder.path().join("papi_hl_output")).unwrap();
    let text = fs::read(files.next().unwrap().unwrap().path()).unwrap();
    let report: serde_json::Value = serde_json::from_slice(&text).unwrap();
    let regions = report["threads"]["0"]["regions"].as_object().unwrap();
    assert_eq!(regions.len(), 3);
    let expected = [("outer", 3000), ("closure", 1000), ("dropped", 2000)];
    for (region, (name, pages)) in regions.values().zip(expected) {
        assert_eq!(region["name"], name);
        let faults = &region["perf::PAGE-FAULTS"];
        assert_eq!(faults.get("read_1").is_some(), name == "outer");
        let total = faults.get("region_value").unwrap_or(faults);
        assert_faults(total.as_str().unwrap().parse().unwrap(), pages);
    }
}
