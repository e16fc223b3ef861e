/* Implements regions.h. A report is JSON that has only objects and strings. */
#include "regions.h"

#include <dirent.h>

void run_regions(const char *events, void (*program)(void))
{
    if (events)
        setenv("PAPI_EVENTS", events, 1);
    int saved = dup(STDERR_FILENO);
    redirect(STDERR_FILENO, "stderr");
    int status = run_in_child(program);
    dup2(saved, STDERR_FILENO);
    close(saved);
    fputs(read_file("stderr"), stderr);
    CHECK_EQ(status, 0);
}

void region(const char *name, long pages)
{
    OK(PAPI_hl_region_begin(name));
    if (pages)
        fault_pages(pages);
    OK(PAPI_hl_region_end(name));
}

static const char *cursor;

static bool take(char sign)
{
    cursor += strspn(cursor, " \n");
    return *cursor == sign && cursor++;
}

static char unescape(void)
{
    static const char letters[] = "\"\\bfnrt", meanings[] = "\"\\\b\f\n\r\t";
    unsigned code;
    char letter = *cursor++;
    if (letter && strchr(letters, letter))
        return meanings[strchr(letters, letter) - letters];
    CHECK(letter == 'u' && sscanf(cursor, "%4x", &code) == 1 && code < 0x80);
    cursor += 4;
    return (char)code;
}

static char *parse_string(void)
{
    CHECK(take('"'));
    char *text = calloc(strcspn(cursor, "\n") + 1, 1);
    for (char *end = text, letter; (letter = *cursor++) != '"';) {
        CHECK((unsigned char)letter >= ' ');
        *end++ = letter == '\\' ? unescape() : letter;
    }
    return text;
}

static void parse_object(struct json *object)
{
    CHECK(take('{'));
    if (take('}'))
        return;
    struct json **link = &object->first;
    do {
        struct json *own = *link = calloc(1, sizeof *own);
        link = &own->next;
        own->key = parse_string();
        CHECK(take(':'));
        if (*cursor == '{')
            parse_object(own);
        else if (strncmp(cursor, "true", 4) == 0)
            own->text = "true", cursor += 4;
        else
            own->text = parse_string();
    } while (take(','));
    CHECK(take('}'));
}

static int is_file(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") && strcmp(entry->d_name, "..");
}

const struct json *load_reports(const char *folder)
{
    /* Keeps what was loaded within the leak checker's reach. */
    static struct json *loaded;
    struct json *reports = calloc(1, sizeof *reports), **link = &reports->first;
    reports->next = loaded;
    loaded = reports;

    struct dirent **entries;
    int count = scandir(folder, &entries, is_file, alphasort);
    CHECK(count >= 0);
    for (int i = 0; i < count; i++) {
        char path[1024];
        snprintf(path, sizeof path, "%s/%s", folder, entries[i]->d_name);
        struct json *report = *link = calloc(1, sizeof *report);
        link = &report->next;
        report->key = strdup(entries[i]->d_name);
        cursor = read_file(path);
        parse_object(report);
        CHECK_STR(cursor, "\n");
        free(entries[i]);
    }
    free(entries);
    return reports;
}

#define EACH(own, object) for (const struct json *own = (object)->first; own; own = own->next)

const struct json *member(const struct json *object, const char *key)
{
    CHECK(object);
    EACH(own, object)
        if (!strcmp(own->key, key))
            return own;
    return NULL;
}

int member_count(const struct json *object)
{
    int count = 0;
    CHECK(object);
    EACH(own, object)
        count++;
    return count;
}

const char *text_of(const struct json *object, const char *key)
{
    const struct json *own = member(object, key);
    if (!own || !own->text)
        FAIL("\"%s\" has no string \"%s\"", object->key, key);
    return own->text;
}

long long number_of(const struct json *object, const char *key)
{
    char *end;
    long long number = strtoll(text_of(object, key), &end, 10);
    CHECK_STR(end, "");
    return number;
}

/* Counts *left down for each region of the name, and returns the one that finds it at 0. */
static const struct json *search(const struct json *reports, const char *name, int *left)
{
    EACH(report, reports)
        EACH(thread, member(report, "threads"))
            EACH(own, member(thread, "regions"))
                if (!strcmp(text_of(own, "name"), name) && (*left)-- == 0)
                    return own;
    return NULL;
}

int regions_named(const struct json *reports, const char *name)
{
    int left = -1;
    search(reports, name, &left);
    return -1 - left;
}

const struct json *nth_region(const struct json *reports, const char *name, int index)
{
    const struct json *found = search(reports, name, &index);
    if (!found)
        FAIL("too few regions are named \"%s\"", name);
    return found;
}

int occurrences(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}
