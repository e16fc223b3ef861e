/* Counter data that real GPUs gave, evaluated by the real CUPTI through the library. */
#include "gpu.h"

#include <glob.h>
#include <libgen.h>

static void use_image(const char *folder, const char *image)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/images/%s", folder, image);
    setenv("STAND_IN_IMAGE", path, 1);
}

/* A line has an image, its configuration, its metrics and their values. */
static void replay(const char *folder, char *line)
{
    const char *image = strsep(&line, "\t");
    strsep(&line, "\t");
    char *metrics = strsep(&line, "\t"), *metric, name[256];
    int set = empty_set();
    long long values[16];
    while ((metric = strsep(&metrics, ","))) {
        snprintf(name, sizeof name, "cuda:::%s:double", metric);
        OK(PAPI_add_named_event(set, name));
    }
    use_image(folder, image);
    OK(PAPI_start(set));
    OK(PAPI_stop(set, values));
    for (int i = 0; i < PAPI_num_events(set); i++) {
        double recorded = atof(strsep(&line, ","));
        CHECK_RANGE(as_double(values[i]), recorded, recorded);
    }
}

TEST(recorded_images_give_the_recorded_values)
{
    glob_t tables;
    int images = 0;
    CHECK(glob(RECORDINGS "/*/images.tsv", 0, NULL, &tables) == 0);
    for (size_t i = 0; i < tables.gl_pathc; i++) {
        char *text = strdup(read_file(tables.gl_pathv[i])), *line, *folder = dirname(tables.gl_pathv[i]);
        for (strsep(&text, "\n"); (line = strsep(&text, "\n")) && *line; images++)
            replay(folder, line);
    }
    CHECK(images >= 9);
}

/* The mix has 25,600,000 times 1, 2 and 3 FP32 FMAs, additions and multiplications, and 4, 5 and 6 in FP64. */
TEST(presets_add_up_recorded_ranges)
{
    int set = set_with("PAPI_CUDA_FP32_OPS", "PAPI_CUDA_FP64_OPS", "PAPI_CUDA_FP16_OPS");
    long long values[3];
    use_image(RECORDINGS "/h200", "flops-idle.data");
    OK(PAPI_start(set));
    use_image(RECORDINGS "/h200", "flops-mix.data");
    value_read(set);
    use_image(RECORDINGS "/h200", "flops-hfma100.data");
    value_read(set);
    use_image(RECORDINGS "/h200", "flops-ffma20000.data");
    OK(PAPI_stop(set, values));
    CHECK_EQ(values[0], 25600000LL * (2 * 1 + 2 + 3) + 2 * 5120000000LL);
    CHECK_EQ(values[1], 25600000LL * (2 * 4 + 5 + 6));
    CHECK_EQ(values[2], 25600000LL * 4);
}
