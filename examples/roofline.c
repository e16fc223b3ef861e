/* Three kernels for `papi roofline`, which differ in the work that they do for each byte.
 * Build it with: cc -O3 -mavx2 -mfma roofline.c -lpapi   (on arm64, without the -m flags) */
#include <papi.h>
#include <stdio.h>

#ifndef LENGTH
#define LENGTH 4000000
#endif
#ifndef SIDE
#define SIDE 256
#endif
enum { DEGREE = 64, SWEEPS = 3 };

static double x[LENGTH], y[LENGTH], z[LENGTH];
static double a[SIDE][SIDE], b[SIDE][SIDE], c[SIDE][SIDE];

static void triad(void)
{
    for (int i = 0; i < LENGTH; i++)
        z[i] = x[i] + 0.5 * y[i];
}

static void matrix_product(void)
{
    for (int i = 0; i < SIDE; i++)
        for (int k = 0; k < SIDE; k++)
            for (int j = 0; j < SIDE; j++)
                c[i][j] += a[i][k] * b[k][j];
}

static void polynomial(void)
{
    for (int i = 0; i < LENGTH / 8; i++) {
        double sum = 1;
#pragma GCC unroll 64
        for (int power = 0; power < DEGREE; power++)
            sum = sum * x[i] + 1;
        y[i] = sum;
    }
}

static void measure(const char *region, void (*volatile kernel)(void))
{
    PAPI_hl_region_begin(region);
    kernel();
    PAPI_hl_region_end(region);
}

int main(void)
{
    for (int i = 0; i < SIDE * SIDE; i++)
        a[i / SIDE][i % SIDE] = b[i / SIDE][i % SIDE] = c[i / SIDE][i % SIDE] = i % 7;
    for (int i = 0; i < LENGTH; i++)
        x[i] = y[i] = z[i] = 0.125 * (i % 4);

    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        measure("triad", triad);
        measure("matrix product", matrix_product);
        measure("polynomial", polynomial);
    }
    printf("%g %g %g\n", z[1], c[1][1], y[1]);
    return 0;
}
