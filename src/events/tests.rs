//! What the component interface promises to a GPU, shown with a component that exists only in these tests.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard};

use super::listing::{self, Filter};
use super::{code_of, component_info, component_of, describe, name_of, named, natives};
use crate::abi::{PAPI_DATATYPE_FP64, PAPI_ENOEVNT};
use crate::components::test_gpu::{CONSULTATIONS, EVENTS, LOST, OPENS, TOO_LARGE};
use crate::components::{self, CPU};
use crate::error::Result;

/// The component's index. Its tallies are global, so its tests run one at a time.
fn gpu() -> (usize, MutexGuard<'static, ()>) {
    static ALONE: Mutex<()> = Mutex::new(());
    let alone = ALONE
        .lock()
        .unwrap_or_else(|poisoned| poisoned.into_inner());
    (components::index_of("test_gpu").unwrap(), alone)
}

fn query(name: &str) -> crate::Result<()> {
    crate::Event::named(name).unwrap().check()
}

#[test]
fn a_long_listing_keeps_nothing_and_opens_nothing() {
    let (gpu, _alone) = gpu();
    let before = (natives::count_kept(gpu), OPENS.load(Relaxed));
    let mut listed = 0;
    for code in listing::natives(gpu).map(Result::unwrap) {
        let info = describe(code, |_| unreachable!()).unwrap();
        assert_eq!(
            (info.name, info.component),
            (format!("test_gpu:::metric_{listed}"), gpu)
        );
        assert_eq!(listing::variants(code).count(), 2);
        listed += 1;
    }
    assert_eq!(listed, EVENTS);
    let capacity = component_info::describe(gpu, true).capacity;
    assert_eq!((capacity.natives, capacity.presets), (EVENTS, 1));
    assert_eq!((natives::count_kept(gpu), OPENS.load(Relaxed)), before);
}

#[test]
fn a_listed_name_leads_back_to_its_code() {
    let (gpu, _alone) = gpu();
    let event = listing::natives(gpu).nth(40_000).unwrap().unwrap();
    let codes = [Ok(event)].into_iter().chain(listing::variants(event));
    for (code, suffix) in codes
        .map(Result::unwrap)
        .zip(["", ":device=0", ":stat=sum"])
    {
        let name = format!("test_gpu:::metric_40000{suffix}");
        assert_eq!(
            (name_of(code), component_of(code)),
            (Ok(name.clone()), Ok(gpu))
        );
        assert_eq!(code_of(&name), Ok(code));
    }
    let other = code_of("test_gpu:::metric_40000:device=1").unwrap();
    assert_eq!(name_of(other).unwrap(), "test_gpu:::metric_40000:device=1");
    assert_eq!(name_of(event + 30_000).unwrap_err().code(), PAPI_ENOEVNT);
}

#[test]
fn a_misspelt_name_does_not_consult_the_component() {
    let _alone = gpu();
    let before = CONSULTATIONS.load(Relaxed);
    assert_eq!(code_of("metric_1").unwrap_err().code(), PAPI_ENOEVNT);
    let refusal = code_of("PAPI_GPU_RATOI").unwrap_err().to_string();
    assert!(
        refusal.contains("Did you mean PAPI_GPU_RATIO?"),
        "{refusal}"
    );
    assert_eq!(CONSULTATIONS.load(Relaxed), before);
}

#[test]
fn a_query_checks_without_opening() {
    let _alone = gpu();
    let before = OPENS.load(Relaxed);
    assert_eq!(query("test_gpu:::metric_2"), Ok(()));
    assert_eq!(
        query(&format!("test_gpu:::metric_{TOO_LARGE}"))
            .unwrap_err()
            .kind(),
        crate::ErrorKind::Conflict
    );
    assert_eq!(OPENS.load(Relaxed), before);
}

#[test]
fn a_qualifier_takes_only_values_of_its_type() {
    let _alone = gpu();
    assert!(named("test_gpu:::metric_2:DEVICE=0x3:stat=Max").is_ok());
    for (qualifier, cause) in [
        ("device=4", "from 0 to 3"),
        ("stat=mean", "one of sum, max"),
    ] {
        let refusal = named(&format!("test_gpu:::metric_2:{qualifier}")).unwrap_err();
        assert!(refusal.to_string().contains(cause), "{refusal}");
    }
}

#[test]
fn a_components_presets_follow_those_of_the_ones_before() {
    let (gpu, _alone) = gpu();
    let first = code_of("PAPI_CUDA_FP64_TC_OPS").unwrap() + 1;
    let index = (first & 0xff) as usize;
    assert_eq!(
        (code_of("papi_gpu_ratio"), component_of(first)),
        (Ok(first), Ok(gpu))
    );
    assert_eq!(name_of(first + 1).unwrap(), "PAPI_GPU_ABSENT");
    assert_eq!(
        listing::preset_from(index, None, Filter::All),
        Ok(Some(first))
    );
    assert_eq!(
        listing::preset_from(crate::components::preset::COUNT, Some(CPU), Filter::All),
        Ok(None)
    );
    assert_eq!(
        listing::preset_from(index + 1, None, Filter::Available(|_| Ok(()))),
        Ok(None)
    );
}

#[test]
fn a_formula_over_a_double_gives_a_double() {
    let _alone = gpu();
    assert_eq!(
        named("PAPI_GPU_RATIO").unwrap().data_type(),
        PAPI_DATATYPE_FP64
    );
    let mut set = crate::EventSet::new(["PAPI_GPU_RATIO", "test_gpu:::metric_2"]).unwrap();
    set.start().unwrap();
    let values = Vec::from_iter(set.stop().unwrap().iter().map(|count| count.value.as_f64()));
    assert_eq!(values, [3.75, 2.0]);
}

#[test]
fn counters_that_may_block_word_their_errors() {
    let _alone = gpu();
    let mut set = crate::EventSet::new([format!("test_gpu:::metric_{LOST}").as_str()]).unwrap();
    let error = set.start().unwrap_err();
    assert!(
        error.to_string().contains("GPU 1 has fallen off the bus."),
        "{error}"
    );
    assert!(!set.is_running());
}
