/* The cuda component's names, listings and passes, which come from the real CUPTI. */
#include "gpu.h"

#include <malloc.h>

static const char *name_of(int code)
{
    static PAPI_event_info_t info;
    OK(PAPI_get_event_info(code, &info));
    return info.symbol;
}

TEST(names_in_both_spellings_and_their_refusals)
{
    const char *same[] = {DRAM_READ ".per_second:stat=sum:device=0", DRAM_READ ".per_second:device=0:stat=sum",
                          DRAM_READ ".sum.per_second", "cuda:::DRAM__BYTES_READ.Sum.Per_Second:STAT=SUM"};
    for (int i = 0; i < LENGTH(same); i++)
        CHECK_STR(name_of(code_of(same[i])), same[0]);
    CHECK_STR(info_of(same[0]).units, "byte/second");
    CHECK_CONTAINS(info_of(same[0]).note, ":double");
    CHECK_EQ(info_of(DRAM_READ ":double").data_type, PAPI_DATATYPE_FP64);
    CHECK(!strstr(info_of(DRAM_READ ".sum").note, ":double"));
    CHECK_CONTAINS(info_of(DRAM_READ ".sum").note, "pauses inside each read");
    CHECK_CONTAINS(info_of("PAPI_CUDA_FP64_OPS").note, "CUDA graph");
    CHECK_STR(name_of(code_of("cuda:::lts__t_sector_hit_rate.pct")), "cuda:::lts__t_sector_hit_rate:stat=pct:device=0");
    CHECK_STR(name_of(code_of("cuda:::fbsp.triagecompute.dramc__cycles_elapsed.max")),
              "cuda:::FBSP.TriageCompute.dramc__cycles_elapsed:stat=max:device=0");

    const char *refused[][2] = {
        {"cuda:::dram__bytes_raed", "Did you mean " DRAM_READ "?"},
        {"cuda:::", "has no event"},
        {"cuda:::é__é.é", "has no event"},
        {"dram__bytes_read:stat=sum", "dram__bytes_read"},
        {DRAM_READ ".", "no ending"},
        {DRAM_READ ".per_hour", ".per_second"},
        {DRAM_READ ".per_cycle_in_frame", "only for graphics"},
        {DRAM_READ ":stat=pct", "avg, sum, min, max"},
        {DRAM_READ ":stat=", "takes one of"},
        {DRAM_READ ".sum:stat=max", "contradicts"},
        {DRAM_READ ":device=1", "no GPU 1"},
        {DRAM_READ ":device=-1", "from 0 to 63"},
        {DRAM_READ ":device=0:device=0", "twice"},
        {DRAM_READ ":bad=1", "none of"},
        {"cuda:::dram__throughput", ".pct_of_peak_sustained_elapsed"},
        {"PAPI_CUDA_FP32_FMA:device=1", "no GPU 1"},
        {"PAPI_CUDA_FP32_OPS:stat=max", "several counts"},
    };
    for (int i = 0; i < LENGTH(refused); i++)
        REFUSES(PAPI_add_named_event(empty_set(), refused[i][0]), PAPI_ENOEVNT, refused[i][1]);
    OK(PAPI_query_named_event("PAPI_CUDA_FP32_FMA"));
    OK(PAPI_query_named_event("PAPI_CUDA_FP32_FMA:stat=max"));
}

TEST(presets_have_upstreams_codes_and_terms)
{
    const char *names[] = {"FP16_FMA", "BF16_FMA", "FP32_FMA", "FP64_FMA", "FP_FMA", "FP8_OPS", "FP16_OPS",
                           "FP32_OPS", "FP64_OPS", "FP16_TC_OPS", "BF16_TC_OPS", "TF32_TC_OPS", "FP64_TC_OPS"};
    int code = PAPI_PRESET_MASK;
    CHECK_STR(info_of("PAPI_CUDA_FP32_FMA").name[0], FFMA ":device=0");
    CHECK_EQ(info_of("PAPI_CUDA_FP_FMA").count, 3);
    for (int i = 0; i < LENGTH(names); i++) {
        OK(PAPI_enum_event(&code, i ? PAPI_PRESET_ENUM_AVAIL : PAPI_PRESET_ENUM_FIRST_COMP));
        CHECK_EQ((unsigned)code, 0x80000080 + i);
        CHECK_STR(name_of(code) + strlen("PAPI_CUDA_"), names[i]);
    }
    CHECK_EQ(code, PAPI_CUDA_FP64_TC_OPS);
    CHECK_CONTAINS(info_of("PAPI_CUDA_FP16_TC_OPS").note, "accumulate in FP16");
}

TEST(events_that_need_two_passes_are_refused_at_the_add)
{
    int set = set_with(CTAS ".sum");
    REFUSES(PAPI_add_named_event(set, "cuda:::sm__throughput.pct_of_peak_sustained_elapsed"), PAPI_EMULPASS, "needs 8 passes");
    FAILS(PAPI_query_named_event("cuda:::lts__t_sector_hit_rate.pct"), PAPI_EMULPASS);
    OK(PAPI_add_named_event(set, "cuda:::sm__thread_inst_executed_pipe_fma_pred_on.sum"));
    OK(PAPI_add_named_event(set, DRAM_READ ".sum"));
    REFUSES(PAPI_add_named_event(set, "cuda:::sm__thread_inst_executed_pipe_fp64_pred_on.sum"), PAPI_EMULPASS,
            "pipe_fp64_pred_on:stat=sum:device=0 cannot be counted in one pass with cuda:::sm__thread_inst_executed_pipe_fma_pred_on");
    CHECK_EQ(PAPI_num_events(set), 3);

    set = set_with(DRAM_READ ".sum");
    REFUSES(PAPI_add_event(set, PAPI_CUDA_FP64_OPS), PAPI_EMULPASS, "PAPI_CUDA_FP64_OPS");
    CHECK_CONTAINS(PAPIX_last_error(), "with " DRAM_READ);
    FAILS(PAPI_add_named_event(set, DRAM_READ ".sum"), PAPI_ECNFLCT);
    FAILS(PAPI_add_named_event(set, "perf::TASK-CLOCK"), PAPI_EINVAL);
    struct work work = on_primary_context(0);
    OK(PAPI_start(set));
    copy(work);
    CHECK_EQ(value_at_stop(set), COPY_BYTES);
}

TEST(a_listing_describes_every_event_and_keeps_nothing)
{
    int code = PAPI_NATIVE_MASK, cuda = component_named("cuda")->CmpIdx, listed = 0;
    PAPI_event_info_t info;
    OK(PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, cuda));
    size_t before = mallinfo2().uordblks;
    do {
        OK(PAPI_get_event_info(code, &info));
        CHECK(info.long_descr[0] && info.component_index == cuda);
        listed++;
    } while (PAPI_enum_cmp_event(&code, PAPI_ENUM_EVENTS, cuda) == PAPI_OK);
    CHECK(mallinfo2().uordblks < before + 65536);
    /* GH100's counters, ratios and throughputs, less those of the link to a Grace CPU. */
    CHECK_EQ(listed, (3389 - 14) * 11 + 205 + (56 - 1) * 2);
    CHECK_EQ(component_named("cuda")->num_native_events, listed);
}

TEST(listed_names_and_qualifiers_lead_back_to_their_codes)
{
    const char *cases[][3] = {{DRAM_READ ".per_second", ":stat=avg", ":device=0"},
                              {"cuda:::lts__t_sector_hit_rate", ":stat=max_rate", ":device=0"}};
    for (int i = 0; i < LENGTH(cases); i++) {
        int code = code_of(cases[i][0]), set = empty_set();
        for (int j = 1; j < 3; j++) {
            OK(PAPI_enum_event(&code, PAPI_NTV_ENUM_UMASKS));
            CHECK_STR(name_of(code) + strlen(cases[i][0]), cases[i][j]);
            CHECK_EQ(code_of(name_of(code)), code);
            OK(PAPI_add_event(set, code));
            OK(PAPI_remove_event(set, code));
        }
        FAILS(PAPI_enum_event(&code, PAPI_NTV_ENUM_UMASKS), PAPI_ENOEVNT);
    }
}

TEST(each_gpu_has_its_own_chips_events)
{
    pretend_gpus("GP100,GH100,GB202,ZZ999");
    CHECK_STR(name_of(code_of(DRAM_READ ".sum")), DRAM_READ ":stat=sum:device=1");
    CHECK_STR(name_of(code_of("cuda:::dram__bytes_op_read.sum")), "cuda:::dram__bytes_op_read:stat=sum:device=2");
    REFUSES(PAPI_query_named_event(DRAM_READ ":device=0"), PAPI_ENOSUPP, "architecture");
    REFUSES(PAPI_query_named_event(DRAM_READ ":device=2"), PAPI_ENOEVNT, "GPU 2 is a GB202");
    REFUSES(PAPI_query_named_event(DRAM_READ ":device=3"), PAPI_ENOSUPP, "does not know");
    OK(PAPI_query_named_event("PAPI_CUDA_FP8_OPS"));
    OK(PAPI_query_named_event("PAPI_CUDA_FP8_OPS:device=2"));
    /* The passes are each GPU's own. */
    set_with(DRAM_READ ".sum", "PAPI_CUDA_FP32_OPS:device=2");
}

TEST(presets_follow_each_chips_instructions)
{
    pretend_gpus("GB100,GA100");
    CHECK_CONTAINS(info_of("PAPI_CUDA_FP32_OPS").name[5], "op_ffma2_");
    CHECK_CONTAINS(info_of("PAPI_CUDA_FP32_FMA").name[1], "op_ffma2_");
    set_with("PAPI_CUDA_FP16_OPS", "PAPI_CUDA_FP32_OPS", "PAPI_CUDA_FP64_OPS");
    OK(PAPI_query_named_event("PAPI_CUDA_FP32_OPS:device=1"));
    CHECK_CONTAINS(info_of("PAPI_CUDA_FP16_TC_OPS:device=1").note, "Approximate:");
    REFUSES(PAPI_query_named_event("PAPI_CUDA_FP8_OPS:device=1"), PAPI_ENOEVNT, "no counter for it");
}
