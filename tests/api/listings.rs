use papi::{Component, CpuTable, ErrorCode, ErrorKind, Event, EventKind, EventSet, MetricGroup};

#[test]
fn a_preset_is_available_exactly_if_it_can_be_added() {
    for preset in Event::presets() {
        let info = preset.info().unwrap();
        assert_eq!(
            (info.kind, info.name.as_str()),
            (EventKind::Preset, preset.name())
        );
        assert_eq!(info.refusal, EventSet::new([&preset]).err());
    }
}

#[test]
fn listed_names_lead_back_to_their_events() {
    let events = Component::CPU.native_events().unwrap();
    let clock: Event = "perf::task-clock".parse().unwrap();
    assert!(events.contains(&clock));
    for event in events {
        assert_eq!(Event::named(event.name()), Ok(event));
    }
    let variants = clock.variants().unwrap();
    assert!(variants.iter().any(|variant| variant.name.contains(":u")));
}

#[test]
fn a_table_describes_another_cpu() {
    let zen = CpuTable::named("amd64_fam19h_zen4").unwrap().unwrap();
    let branches = zen.event("papi_br_ins").unwrap();
    assert_eq!(branches.terms[0].name, "RETIRED_BRANCH_INSTRUCTIONS");
    assert!(!zen.event("PAPI_CSR_FAL").unwrap().is_available());
    assert_eq!(zen.event("nothing").unwrap_err().kind(), ErrorKind::NoEvent);
}

#[test]
fn an_error_has_the_code_of_the_c_interface() {
    let error = Component::named("nothing").unwrap_err();
    assert_eq!(
        (error.code().number(), error.code().name()),
        (-17, "PAPI_ENOCMP")
    );
    assert!(ErrorCode::all().any(|code| code == error.code()));
    assert!(format!("{error:?}").contains("There are: perf_event"));
}

#[test]
fn a_metric_refuses_what_has_no_value() {
    let ipc = &MetricGroup::named("IPC").unwrap().metrics().unwrap()[0];
    assert_eq!(ipc.evaluate(&[3.0, 2.0], 0.0), Ok(1.5));
    assert!(ipc.evaluate(&[3.0, 0.0], 1.0).is_err());
    assert!(ipc.evaluate(&[3.0], 1.0).is_err());
}
