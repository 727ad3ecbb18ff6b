#include "kb/store/export.h"

#include "kb/store/db.h"
#include "kb/store/listing.h"
#include "kb/store/repos.h"

/* A mark belongs to its thread's repository, unless only its original's is private. */
static const char marks_by_owner[] =
    "SELECT m.id, iif(o.private AND NOT r.private, o.id, m.repo_id) AS owner,"
    " iif(r.private, r.name, ''), iif(o.private, o.name, '') FROM marks m"
    " LEFT JOIN repos r ON r.id = m.repo_id LEFT JOIN repos o ON o.id = m.other_repo_id"
    " ORDER BY owner, m.made_at, m.id";

typedef struct {
    int64_t owner;
    dj_buf lines;
    size_t marks;
    dj_slices private_repos;
} draft;

static void note_private(draft *file, dj_arena *arena, dj_slice name)
{
    DJ_EACH (noted, &file->private_repos)
        if (dj_slice_equal(*noted, name))
            return;
    if (name.len)
        *DJ_PUSH(arena, &file->private_repos) = dj_arena_copy(arena, name);
}

/* Without its id, which is this base's own, and without the members that say nothing. */
static void add_line(draft *file, dj_db *db, int64_t id)
{
    dj_arena scratch = {0};
    dj_mark mark = {0};
    dj_marks_get(&mark, &scratch, db, id);
    cJSON *line = dj_json_new_object(&scratch);
    dj_listing_describe_mark(line, &scratch, db, &mark);
    for (cJSON *member = line->child, *next = NULL; member; member = next) {
        next = member->next;
        if (cJSON_IsNull(member) || strcmp(member->string, "id") == 0)
            cJSON_Delete(cJSON_DetachItemViaPointer(line, member));
    }
    dj_buf_add(&file->lines, dj_json_print(&scratch, line));
    dj_buf_add_char(&file->lines, '\n');
    file->marks++;
    dj_arena_clear(&scratch);
}

static dj_export_file finish(draft *file, dj_arena *arena, dj_db *db)
{
    dj_repo repo = {.name = DJ_S("noise")};
    if (file->owner)
        dj_repo_get(&repo, arena, db, file->owner);
    cJSON *heading = dj_json_new_object(arena);
    dj_json_add_int(heading, DJ_EXPORT_KEY, DJ_EXPORT_VERSION);
    dj_json_add_texts(heading, "private", &file->private_repos);
    return (dj_export_file){
        .path = dj_arena_format(arena, "%.*s.marks.jsonl", DJ_FMT(repo.name)),
        .text = dj_arena_format(arena, "%s\n%s", dj_json_print(arena, heading).ptr,
                                dj_buf_finish(&file->lines, arena).ptr),
        .marks = file->marks,
        .is_private = file->private_repos.count > 0,
    };
}

dj_export_files dj_export_make(dj_arena *arena, dj_db *db)
{
    dj_export_files files = {0};
    dj_query row = dj_db_query(db, marks_by_owner, NULL);
    for (bool more = dj_query_next(&row); more;) {
        draft file = {.owner = dj_query_int(&row, 1), .lines = dj_buf_new(SIZE_MAX / 2)};
        for (; more && dj_query_int(&row, 1) == file.owner; more = dj_query_next(&row)) {
            note_private(&file, arena, dj_query_bytes(&row, 2));
            note_private(&file, arena, dj_query_bytes(&row, 3));
            add_line(&file, db, dj_query_int(&row, 0));
        }
        *DJ_PUSH(arena, &files) = finish(&file, arena, db);
    }
    return files;
}
