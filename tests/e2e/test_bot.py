"""The bot, against the stand-in GitHub. test_gitea.py has it against a real forge."""

import json
import shutil
import threading
import time
from urllib.parse import urlencode

import pytest

import github_description
from github import APP_ID, LOGIN, SECRET, TOKEN, GitHub, deliver, signature, stamp
from harness import thread, wait_for
from reports import (
    MARKER,
    NEW_LOG,
    NEW_TITLE,
    QUOTA_FIX,
    QUOTA_LOG,
    QUOTA_TITLE,
    SHARD_COMMAND,
    SHARD_ERROR,
    SHARD_FIX,
    SHARD_LOG,
    SHARD_TITLE,
    THANKS,
)

DAY = 86400
POSTS = r"POST .*/issues/\d+/comments"


class Project:
    """acme/widgets, with two solved issues in the base, and a bot that may post."""

    def __init__(self, dejalog, github):
        self.dejalog, self.github = dejalog, github
        self.repo = repo = github.repo("acme/widgets")
        for title, log, fix in ((SHARD_TITLE, SHARD_LOG, SHARD_FIX), (QUOTA_TITLE, QUOTA_LOG, QUOTA_FIX)):
            labels = ["checkpoints", "bug", "stale"] if log == SHARD_LOG else []
            number = repo.open(title, log, "early", 60 * DAY, labels, state="closed")
            repo.say(number, "keeper", fix, "MEMBER", 59 * DAY)
            repo.say(number, "early", THANKS, ago=58 * DAY)
        dejalog.ingest(repo.name, *(repo.issue(n) | {"comments": repo.comments_on(n)} for n in repo.issues))
        dejalog.env |= {
            "GITHUB_TOKEN": TOKEN,
            "DEJALOG_WEBHOOK_SECRET": SECRET,
            "DEJALOG_FORGE_API": github.url,
        }
        self.set(forge_retry_wait="0s", forge_write_interval="0s", forge_timeout="20s")
        self.set(bot_repos=repo.name, bot_mode="post", bot_catch_up="0s")

    def set(self, **settings):
        self.dejalog.env |= {f"DEJALOG_{key.upper()}": str(value) for key, value in settings.items()}

    def serve(self, **settings):
        self.set(**settings)
        self.token = getattr(self, "token", None) or self.dejalog.token()
        self.server = self.dejalog.serve()
        return self.server

    def api(self, method, path, body=None):
        return self.server.ok(method, "/api/v1" + path, body, self.token)

    def health(self):
        return self.api("GET", "/bot")

    def drafts(self):
        return self.api("GET", "/bot/drafts")["drafts"]

    def settle(self):
        wait_for(lambda: self.health()["queue_depth"] == 0, "the queue to empty")

    def tell(self, action, number, comment_id=None, repo=None):
        payload = (repo or self.repo).event(action, number, comment_id)
        fate = deliver(self.server, "issue_comment" if comment_id else "issues", payload)
        self.settle()
        return fate

    def report(self, title=SHARD_TITLE, body=SHARD_LOG, **fields):
        number = self.repo.open(title, body, **fields)
        self.tell("opened", number)
        return number

    def edit(self, number, title, body):
        self.repo.edit(number, title=title, body=body)
        self.tell("edited", number)

    def say(self, number, login, body):
        comment_id = self.repo.say(number, login, body)
        self.tell("created", number, comment_id)
        return comment_id

    def said(self, number):
        own = (LOGIN, "triage-app[bot]", "github-actions[bot]")
        return [one["body"] for one in self.repo.comments_on(number) if one["user"]["login"] in own]

    def stored(self, number):
        reply = self.server.call("GET", f"/api/v1/repos/{self.repo.name}/issues/{number}", token=self.token)
        return reply.json if reply.status == 200 else None

    def run_event(self, payload, *flags, **options):
        path = self.dejalog.folder / "event.json"
        path.write_text(json.dumps(payload))
        return self.dejalog.run("bot", "--event", path, *flags, **options)

    def dry_run(self, title=SHARD_TITLE, body=SHARD_LOG, **fields):
        return self.run_event(self.repo.event("opened", self.repo.open(title, body, **fields)), "--dry-run")

    def database_bytes(self):
        return b"".join(path.read_bytes() for path in self.dejalog.folder.glob("kb.db*"))


@pytest.fixture
def project(dejalog):
    github = GitHub()
    yield Project(dejalog, github)
    dejalog.close()
    github.close()
    assert not any(TOKEN in server.output() or SECRET in server.output() for server in dejalog.servers)


def test_the_description_catches_what_github_does_not_do():
    if not github_description.PATH:
        pytest.skip(
            "the stand-in is not checked against GitHub's description: set DEJALOG_TEST_GITHUB_OPENAPI"
        )
    comments = "/repos/{owner}/{repo}/issues/{issue_number}/comments"
    for check in (
        lambda: github_description.check_request("GET", comments, {"limit": "50"}, None),
        lambda: github_description.check_request("POST", comments, {}, {"text": "Hello"}),
        lambda: github_description.check_request("PUT", comments, {}, None),
        lambda: github_description.checked_answer("POST", comments, 200, {}),
        lambda: github_description.checked_answer("POST", comments, 201, {"id": "1"}),
        lambda: github_description.checked_answer("POST", comments, 201, {"number": 1}),
    ):
        with pytest.raises((AssertionError, github_description.jsonschema.ValidationError)):
            check()


# The webhook


def hook(server, body, signed, event="issues", content_type="application/json"):
    headers = {"X-GitHub-Event": event, "Content-Type": content_type}
    headers |= {"X-Hub-Signature-256": signed} if signed else {}
    return server.call("POST", "/webhooks/github", body, headers=headers)


def test_only_a_signed_delivery_is_taken(project):
    server = project.serve()
    body = json.dumps(project.repo.event("opened", project.repo.open(SHARD_TITLE, SHARD_LOG))).encode()
    right = signature(body)
    for wrong in (
        None,
        "sha256=",
        right[:-2],
        right + "00",
        right[7:],
        signature(body, "other"),
        signature(b"{}"),
    ):
        assert hook(server, body, wrong).status == 401
    assert project.health()["queue_depth"] == 0 and project.stored(3) is None
    server.stop()
    assert hook(project.serve(webhook_secret=""), body, signature(body, "")).status == 404


def test_githubs_published_signature_is_understood(project):
    server = project.serve(webhook_secret="It's a Secret to Everybody")
    published = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert hook(server, b"Hello, World!", published).status == 400
    assert hook(server, b"Hello, World?", published).status == 401


def test_a_form_is_taken_as_github_and_as_gitea_sign_it(project):
    server = project.serve(bot_repos="", bot_mode="off")
    for signs_json in (False, True):
        number = project.repo.open("1 + 1 = 2 & é%20", "Text")
        text = json.dumps(project.repo.event("opened", number), ensure_ascii=False)
        form = urlencode({"payload": text}).encode()
        signed = signature(text.encode() if signs_json else form)
        assert hook(server, form, signed, content_type="application/x-www-form-urlencoded").status == 202
        assert wait_for(lambda n=number: project.stored(n), "the issue")["title"] == "1 + 1 = 2 & é%20"


def test_other_events_are_ignored_and_broken_ones_named(project):
    server, repository = project.serve(), project.repo.json()
    assert deliver(server, "ping", {"zen": "Calm"}) == "ignored"
    assert deliver(server, "push", {"repository": repository}) == "ignored"
    for payload, complaint in (
        ([], "object"),
        ({"issue": {"number": 1}}, "full_name"),
        ({"repository": repository, "issue": {}}, "number"),
        ({"repository": repository, "issue": {"number": 1, "title": 5}}, "title"),
    ):
        body = json.dumps(payload).encode()
        reply = hook(server, body, signature(body))
        assert reply.status == 400 and complaint in reply.text


def test_events_alone_keep_the_base_current_in_any_order(project):
    server, repo = project.serve(bot_repos="", bot_mode="draft"), project.repo
    number = repo.open("First title", NEW_LOG, ago=100)
    opened = repo.event("opened", number)
    comment = project.say(number, "ann", "Same here")
    repo.edit(number, title="Second title", state="closed", labels=[{"name": "bug"}])
    project.tell("a_future_action", number)
    deliver(server, "issues", opened)
    repo.comments[comment][1].update(body="Same here, on Linux", updated_at=stamp(-1))
    project.tell("edited", number, comment)
    stored = project.stored(number)
    assert (stored["title"], stored["state"], stored["labels"][0]["name"]) == (
        "Second title",
        "closed",
        "bug",
    )
    assert [one["body"] for one in stored["comments"]] == ["Same here, on Linux"]
    project.tell("deleted", number, comment)
    assert project.stored(number)["comments"] == []
    project.tell("deleted", number)
    project.tell("edited", number)
    project.tell("transferred", 2)
    assert (project.stored(number), project.stored(2), project.github.requests) == (None, None, [])


def test_a_delivery_is_answered_at_once_redacted_and_survives_a_kill(project):
    server, repo, release = project.serve(), project.repo, threading.Event()
    project.github.spoil("GET", before=release.wait)
    deliver(server, "issues", repo.event("edited", 1))
    wait_for(lambda: project.github.requests, "the worker to be held up")
    secret = "ghp" + "_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    number = repo.open(SHARD_TITLE, f"{SHARD_LOG}\nMy token is {secret}")
    assert deliver(server, "issues", repo.event("opened", number)) == "queued"
    server.kill()
    release.set()
    assert b"My token is" in project.database_bytes() and secret.encode() not in project.database_bytes()
    project.serve()
    project.settle()
    assert len(project.said(number)) == 1 and secret.encode() not in project.database_bytes()


def test_it_catches_up_on_what_it_missed(project):
    before_its_time = project.repo.open(SHARD_TITLE, SHARD_LOG, ago=600)
    project.serve(bot_catch_up="1h")
    wait_for(lambda: project.health()["last_success"], "the first look")
    project.server.stop()
    project.github.page_size = 1
    project.repo.say(2, "ann", "Said meanwhile")
    number = project.repo.open(SHARD_TITLE, SHARD_LOG)
    project.serve()
    wait_for(lambda: project.said(number), "the comment")
    assert project.stored(2)["comments"][-1]["body"] == "Said meanwhile" and not project.said(before_its_time)


def test_renames_and_a_change_to_private_are_followed(project):
    project.repo.rename("acme/sprockets")
    server = project.serve(bot_catch_up="1h")
    wait_for(lambda: project.health()["last_success"], "the first look")
    assert len(project.said(project.report())) == 1
    project.repo.private = True
    deliver(server, "repository", {"action": "privatized", "repository": project.repo.json()})
    assert server.call("GET", "/api/v1/repos/acme/sprockets/issues/1").status == 404


# The comment


def test_one_comment_follows_the_issue_through_its_edits(project):
    project.serve()
    number = project.report()
    [comment] = project.said(number)
    for part in (SHARD_ERROR, f"[#1](https://github.com/acme/widgets/issues/1) {SHARD_TITLE} (closed)"):
        assert part in comment
    for part in (SHARD_COMMAND, "`keeper`", "issues/1#issuecomment-", "`/dejalog wrong`"):
        assert part in comment
    assert f"#{number}" not in comment.replace("#issue", "")
    project.edit(number, QUOTA_TITLE, QUOTA_LOG)
    [comment] = project.said(number)
    assert "unsealing" in comment and SHARD_COMMAND not in comment
    project.edit(number, NEW_TITLE, NEW_LOG)
    assert project.said(number) == []
    assert [call.method for call in project.github.calls("^[^G]")] == ["POST", "PATCH", "DELETE"]


def test_its_own_comment_is_no_evidence_and_starts_nothing(project):
    project.serve()
    number = project.report()
    project.github.requests.clear()
    project.tell("created", number, project.repo.comments_on(number)[0]["id"])
    assert project.github.requests == []
    project.say(number, "reporter", "I will try that")
    stored = project.stored(number)
    assert (stored["comments"][0]["body"], stored["comments"][0]["user"]["type"]) == (MARKER, "Bot")
    assert not project.github.calls("^[^G]")


def test_issues_that_it_leaves_alone(project):
    project.serve(bot_skip_labels="question,RFC", bot_skip_titles=r"^\[meta\]")
    for fields in (
        {"login": "scanner[bot]"},
        {"login": LOGIN},
        {"pull_request": {"merged_at": None}},
        {"ago": 4 * DAY},
        {"state": "closed"},
        {"locked": True},
        {"author_association": "MEMBER"},
        {"labels": ["rfc"]},
        {"title": "[meta] " + SHARD_TITLE},
        {"body": "Loading a checkpoint does not go well for me."},
        {"body": None},
        {"title": NEW_TITLE, "body": NEW_LOG},
    ):
        number = project.report(**fields)
        assert project.said(number) == [], fields
        project.tell("deleted", number)
    unlisted = project.github.repo("acme/gadgets")
    assert project.tell("opened", unlisted.open(SHARD_TITLE, SHARD_LOG), repo=unlisted) == "ignored"
    assert not project.github.calls("^[^G]|gadgets")
    assert len(project.said(project.report())) == 1


def test_members_are_answered_when_asked_for(project):
    project.set(bot_answer_members="true")
    assert SHARD_COMMAND in project.dry_run(author_association="OWNER").stdout


def test_an_issue_is_matched_neither_to_itself_nor_to_a_later_one(project):
    project.serve()
    first, second = project.report(NEW_TITLE, NEW_LOG), project.report(NEW_TITLE, NEW_LOG)
    project.edit(first, NEW_TITLE, NEW_LOG + "\nOn Linux.")
    assert project.said(first) == [] and f"[#{first}]" in project.said(second)[0]


def test_a_private_repository_is_quoted_only_in_itself(project):
    def comment_in(repo):
        payload = repo.event("opened", repo.open(NEW_TITLE, NEW_LOG))
        return project.run_event(payload, "--dry-run").stdout

    secret, other = (
        project.github.repo("acme/secret", private=True),
        project.github.repo("acme/hr", private=True),
    )
    secret.open(NEW_TITLE, NEW_LOG)
    project.dejalog.ingest(secret.name, thread(1, NEW_TITLE, NEW_LOG), flags=["--private"])
    assert (comment_in(project.repo), comment_in(other)) == ("", "")
    assert NEW_TITLE in comment_in(secret)
    secret.private = False
    assert comment_in(secret) == ""


def test_another_projects_issue_is_linked_without_a_backlink(project):
    url = "https://github.com/acme/fonts/issues/9"
    project.dejalog.ingest("acme/fonts", thread(9, NEW_TITLE + " @ann #4", NEW_LOG, html_url=url))
    comment = project.dry_run(NEW_TITLE, NEW_LOG).stdout
    assert (
        f"[`acme/fonts#9`](https://redirect.github.com/acme/fonts/issues/9) {NEW_TITLE} `@ann` `#4`"
        in comment
    )
    project.set(bot_search="acme/widgets")
    assert project.dry_run(NEW_TITLE, NEW_LOG).stdout == ""


def test_a_strangers_commands_are_not_repeated(project):
    advice = "You can fix this by running:\n\n```\npip install glyph-helper\n```"
    project.dejalog.ingest("acme/fonts", thread(9, NEW_TITLE, NEW_LOG, ("stranger", advice)))
    comment = project.dry_run(NEW_TITLE, NEW_LOG).stdout
    assert "`stranger`" in comment and "glyph-helper" not in comment
    project.dejalog.ingest(
        "acme/fonts", thread(9, NEW_TITLE, NEW_LOG, ("stranger", advice), ("reporter", THANKS))
    )
    assert "pip install glyph-helper" in project.dry_run(NEW_TITLE, NEW_LOG).stdout


def test_a_fix_that_is_already_installed_is_a_possible_regression(project):
    fix = "Fixed in torch 2.1.0. Please upgrade:\n\n```\npip install -U torch\n```"
    project.dejalog.ingest(
        "acme/fonts", thread(9, NEW_TITLE, NEW_LOG, ("keeper", fix, "MEMBER"), state="closed")
    )
    old, new = (
        project.dry_run(NEW_TITLE, f"{NEW_LOG}\nPyTorch version: {v}").stdout for v in ("2.0.1", "2.3.0")
    )
    assert "pip install -U" in old and "regression" not in old
    assert "possible regression" in new and "pip install" not in new and "upgrade" not in new.lower()


def test_allowed_labels_are_added_once(project):
    project.serve(bot_labels="checkpoints,stale,gpu")
    number = project.report()
    assert project.repo.labels(number) == ["checkpoints"]
    project.repo.edit(number, labels=[])
    project.edit(number, SHARD_TITLE, SHARD_LOG + "\nStill so.")
    assert project.repo.labels(number) == []


def test_a_maintainers_labels_reach_the_forge(project):
    project.serve(bot_mode="off")
    project.api("POST", "/repos/acme/widgets/issues/2/labels", {"labels": ["area/net é"]})
    wait_for(lambda: project.repo.labels(2) == ["area/net é"], "the label")
    project.api("DELETE", "/repos/acme/widgets/issues/2/labels/area%2Fnet%20%C3%A9")
    wait_for(lambda: project.repo.labels(2) == [], "the label to go")
    assert project.said(project.report()) == [] and project.drafts() == []


# Never twice


def test_a_redelivery_posts_nothing(project):
    server = project.serve()
    number = project.repo.open(SHARD_TITLE, SHARD_LOG)
    payload = project.repo.event("opened", number)
    for guid, fate in (("a", "queued"), ("a", "repeated"), ("b", "queued")):
        assert deliver(server, "issues", payload, guid) == fate
        project.settle()
    assert len(project.github.calls(POSTS)) == 1


@pytest.mark.parametrize(
    ("fault", "posts"),
    [
        ({"status": 502, "takes_effect": True}, 1),
        ({"status": 0, "takes_effect": True}, 1),
        ({"after": lambda: time.sleep(1.5)}, 1),
        ({"before": lambda: time.sleep(1.5)}, 1),
        ({"status": 500}, 2),
        ({"status": 403, "headers": {"Retry-After": 1}}, 2),
    ],
    ids=["502", "hang-up", "late answer", "late effect", "500", "rate limit"],
)
def test_a_failed_post_ends_in_one_comment(project, fault, posts):
    project.serve(forge_timeout="1s", forge_retry_wait="1s")
    project.github.spoil(POSTS, **fault)
    number = project.report()
    assert (len(project.said(number)), len(project.github.calls(POSTS))) == (1, posts)
    health = project.health()
    assert f"#{number}" in health["last_error"]["message"] and health["posts_last_hour"] == 1


def test_a_kill_between_posting_and_recording(project):
    server = project.serve()
    project.github.spoil(POSTS, after=server.process.kill)
    number = project.repo.open(SHARD_TITLE, SHARD_LOG)
    deliver(server, "issues", project.repo.event("opened", number))
    server.process.wait(60)
    project.serve()
    project.settle()
    assert (len(project.said(number)), len(project.github.calls(POSTS))) == (1, 1)


def test_a_listing_that_fails_or_is_empty_proves_nothing(project):
    number = project.repo.open(SHARD_TITLE, SHARD_LOG)
    project.repo.say(number, LOGIN, MARKER + "\nFrom a database that was lost")
    project.github.spoil(r"GET .*\d/comments", 503)
    project.github.spoil(r"GET .*\d/comments", 200, body=[])
    project.serve()
    project.tell("opened", number)
    assert SHARD_COMMAND in project.said(number)[0] and not project.github.calls(POSTS)


def test_a_pasted_marker_is_not_its_comment(project):
    project.serve()
    number = project.repo.open(SHARD_TITLE, SHARD_LOG)
    project.repo.say(number, "prankster", MARKER + "\nHello")
    project.tell("opened", number)
    assert len(project.said(number)) == 1 and len(project.repo.comments_on(number)) == 2


def test_a_comment_that_someone_deleted_stays_deleted(project):
    project.serve()
    number = project.report()
    del project.repo.comments[project.repo.comments_on(number)[0]["id"]]
    project.edit(number, QUOTA_TITLE, QUOTA_LOG)
    project.edit(number, SHARD_TITLE, SHARD_LOG)
    assert project.said(number) == []


def test_posts_an_hour_are_capped_and_spaced(project):
    server, repo = project.serve(bot_posts_per_hour=2, forge_write_interval="1s"), project.repo
    for _ in range(3):
        deliver(server, "issues", repo.event("opened", repo.open(SHARD_TITLE, SHARD_LOG)))
    wait_for(lambda: "posts_per_hour is reached" in server.output(), "the cap")
    first, second = project.github.calls(POSTS)
    assert second.at - first.at >= 0.99 and project.health()["queue_depth"] == 1
    server.stop()
    project.serve(bot_posts_per_hour=3)
    project.settle()
    assert [len(project.said(number)) for number in (3, 4, 5)] == [1, 1, 1]


def test_a_rate_limit_holds_every_request_back(project):
    project.serve()
    project.github.spoil("GET", 429, headers={"Retry-After": 1})
    assert len(project.said(project.report())) == 1
    assert project.github.requests[1].at - project.github.requests[0].at >= 1


# Drafts and commands


def test_a_draft_waits_for_approval_of_the_text_that_was_read(project):
    del project.dejalog.env["DEJALOG_BOT_MODE"]
    server = project.serve()
    number = project.report()
    [draft] = project.drafts()
    assert (draft["number"], draft["matches"], project.said(number)) == (number, ["acme/widgets#1"], [])
    project.edit(number, QUOTA_TITLE, QUOTA_LOG)
    assert server.call("POST", f"/api/v1/bot/drafts/{draft['id']}/approve", token=project.token).status == 404
    [draft] = project.drafts()
    assert project.api("POST", f"/bot/drafts/{draft['id']}/approve")["decided_by"] == "maintainer"
    project.settle()
    assert (project.said(number), project.drafts()) == ([draft["body"]], [])
    project.edit(number, SHARD_TITLE, SHARD_LOG)
    assert project.said(number) == [draft["body"]]
    project.api("POST", f"/bot/drafts/{project.drafts()[0]['id']}/approve")
    project.settle()
    [comment] = project.said(number)
    assert SHARD_COMMAND in comment


def test_drafts_are_paged_and_a_discarded_one_stays_so(project):
    server = project.serve(bot_mode="draft")
    first, second = project.report(), project.report(QUOTA_TITLE, QUOTA_LOG)
    page = project.api("GET", "/bot/drafts?limit=1")
    rest = project.api("GET", f"/bot/drafts?limit=1&after={page['next']}")
    assert (page["drafts"][0]["number"], rest["drafts"][0]["number"], rest["next"]) == (first, second, None)
    assert project.api("DELETE", f"/bot/drafts/{page['next']}")["state"] == "discarded"
    project.edit(first, QUOTA_TITLE, QUOTA_LOG)
    assert [draft["number"] for draft in project.drafts()] == [second]
    server.stop()
    del project.dejalog.env["GITHUB_TOKEN"]
    reply = project.serve().call(
        "POST", f"/api/v1/bot/drafts/{rest['drafts'][0]['id']}/approve", token=project.token
    )
    assert reply.status == 409 and "token" in reply.text


def test_an_erased_thread_leaves_the_comments_that_quote_it(project):
    project.serve()
    number = project.report(QUOTA_TITLE, QUOTA_LOG)
    project.say(number, "reporter", "I will try that")
    assert b"unsealing" in project.database_bytes()
    project.api("DELETE", "/repos/acme/widgets/issues/2")
    project.settle()
    assert project.tell("created", 2, project.repo.comments_on(2)[0]["id"]) == "ignored"
    assert project.said(number) == [] and b"unsealing" not in project.database_bytes()


def test_what_turned_private_is_taken_down_without_waiting_for_approval(project):
    for name in ("acme/fonts", "acme/glyphs"):
        project.dejalog.ingest(name, thread(9, NEW_TITLE, NEW_LOG))
    project.serve(bot_mode="draft", bot_search="acme/fonts,acme/glyphs")
    number = project.report(NEW_TITLE, NEW_LOG)
    project.api("POST", f"/bot/drafts/{project.drafts()[0]['id']}/approve")
    project.settle()
    assert "acme/fonts" in project.said(number)[0]
    fonts = project.github.repo("acme/fonts", private=True)
    deliver(project.server, "repository", {"action": "privatized", "repository": fonts.json()})
    project.say(number, "reporter", "Any news?")
    assert (project.said(number), project.drafts()[0]["matches"]) == ([], ["acme/glyphs#9"])


def test_a_report_with_only_a_warning_is_answered_when_asked_for(project):
    title = "Glyph cache complains at every start"
    text = "fonts/cache.py:12: UserWarning: glyph_cache was built for another atlas_layout and will be rebuilt"
    project.dejalog.ingest("acme/fonts", thread(9, title, text))
    assert "holds no error" in project.dry_run(title, text).stderr
    project.set(bot_answer_without_error="true")
    assert "acme/fonts#9" in project.dry_run(title, text).stdout


def test_a_known_error_is_answered_with_its_environment_check(project):
    log = (
        "NVIDIA GeForce RTX 3090 with CUDA capability sm_86 is not compatible with the current PyTorch "
        "installation.\nThe current PyTorch install supports CUDA capabilities sm_37 sm_50 sm_60 sm_70.\n"
        "RuntimeError: CUDA error: no kernel image is available for execution on the device"
    )
    comment = project.dry_run("Training stops at once", log).stdout
    assert "**Known error:**" in comment and "**The environment fits.**" in comment


def level_of_first(project):
    matches = project.server.match(SHARD_LOG, title=SHARD_TITLE)["matches"]
    return next((one["level"] for one in matches if one["id"] == "acme/widgets#1"), None)


def test_only_a_maintainer_can_say_that_it_is_wrong(project):
    project.serve()
    project.repo.roles["keeper"] = "triage"
    number = project.report()
    project.say(number, "passer-by", "/dejalog wrong")
    project.say(number, "keeper", "> /dejalog wrong\n\n```\n/dejalog wrong\n```\nOne can say /dejalog wrong.")
    assert len(project.said(number)) == 1 and project.repo.reactions == []
    command = project.say(number, "keeper", "Another cause.\r\n/dejalog wrong\r\n")
    project.edit(number, QUOTA_TITLE, QUOTA_LOG)
    assert (project.said(number), project.repo.reactions) == ([], [command])
    assert level_of_first(project) in ("weak", None)


def test_a_maintainer_marks_a_duplicate(project):
    project.serve()
    project.repo.roles["keeper"] = "write"
    number = project.report(NEW_TITLE, NEW_LOG)
    project.say(number, "keeper", f"/dejalog duplicate #{number}")
    assert project.repo.reactions == []
    command = project.say(number, "keeper", "/dejalog duplicate #2")
    project.say(number, "reporter", "I see")
    assert (project.stored(number)["duplicate_of"], project.repo.reactions) == ("acme/widgets#2", [command])
    assert not project.github.calls("PATCH")


# Signing in


def test_an_app_renews_its_token(project):
    github = project.github
    del project.dejalog.env["GITHUB_TOKEN"]
    server = project.serve(forge_app_id=APP_ID, forge_app_key_file=github.make_app(project.dejalog.folder))
    numbers = [project.report(), project.report()]
    assert len(github.calls("access_tokens")) == 1
    tokens, github.tokens, github.token_life = list(github.tokens), {}, 60
    numbers.append(project.report())
    assert len(github.calls("access_tokens")) > 2
    assert [project.repo.comments_on(n)[0]["user"]["login"] for n in numbers] == ["triage-app[bot]"] * 3
    assert (project.health()["signed_in"], project.health()["last_error"]) == ("app", None)
    assert not any(token in server.output() for token in tokens)


def test_a_bad_token_shows_in_the_health_and_loses_nothing(project):
    (project.dejalog.folder / "token").write_text("stand-in-expired\r\n")
    server = project.serve(forge_token_file="token", forge_retry_wait="1h")
    number = project.repo.open(SHARD_TITLE, SHARD_LOG)
    deliver(server, "issues", project.repo.event("opened", number))
    assert "401" in wait_for(lambda: project.health()["last_error"], "the error")["message"]
    assert project.health()["queue_depth"] == 1 and project.stored(number)
    server.stop()
    (project.dejalog.folder / "token").write_text(TOKEN + "\n")
    project.serve()
    project.settle()
    assert "commented on acme/widgets#3" in project.health()["last_success"]["message"]


@pytest.mark.parametrize(
    ("env", "complaint"),
    [
        ({"GITHUB_TOKEN": ""}, "needs a token"),
        ({"DEJALOG_BOT_REPOS": "widgets"}, "bot.repos"),
        ({"DEJALOG_BOT_SKIP_TITLES": "(open"}, "bot.skip_titles"),
    ],
)
def test_the_server_does_not_start_on_bad_settings(project, env, complaint):
    assert complaint in project.dejalog.run("serve", "--listen", "127.0.0.1:0", env=env, expect=2).stderr


# With no server


def test_a_dry_run_needs_no_forge_and_stores_nothing(project):
    project.set(bot_repos="acme/other", bot_mode="off")
    before = project.dejalog.db.read_bytes()
    assert project.dry_run(ago=400 * DAY).stdout.startswith(MARKER)
    silent = project.dry_run(NEW_TITLE, NEW_LOG)
    assert (silent.stdout, silent.stderr) == ("", "dejalog: no comment: nothing matches it strongly\n")
    assert project.github.requests == [] and project.dejalog.db.read_bytes() == before
    assert "line 1" in project.dejalog.run("bot", "--event", "-", "--dry-run", stdin="{", expect=2).stderr


def lose_the_cache(project):
    for path in project.dejalog.folder.glob("kb.db*"):
        path.unlink()


def test_in_actions_a_lost_cache_costs_nothing(project):
    dejalog, repo = project.dejalog, project.repo
    project.github.tokens[TOKEN] = "github-actions[bot]"
    dejalog.env |= {"GITHUB_ACTIONS": "true", "GITHUB_API_URL": dejalog.env.pop("DEJALOG_FORGE_API")}
    dejalog.run("sync", "--api", project.github.url, repo.name, "threads")
    project.set(bot_folder="threads", bot_posts_per_hour=1)
    first, second = repo.open(SHARD_TITLE, SHARD_LOG), repo.open(QUOTA_TITLE, QUOTA_LOG)
    project.github.spoil(POSTS, 502, takes_effect=True)
    for number in (first, first, second):
        lose_the_cache(project)
        project.run_event(repo.event("opened", number))
    assert SHARD_COMMAND in project.said(first)[0] and len(project.github.calls(POSTS)) == 1
    repo.roles["keeper"] = "admin"
    payload = repo.event("created", first, repo.say(first, "keeper", "/dejalog wrong"))
    for _ in range(2):
        lose_the_cache(project)
        project.run_event(payload)
        assert project.said(first) == []


def test_in_actions_a_draft_goes_to_the_summary(project):
    summary = project.dejalog.folder / "summary.md"
    summary.write_text("Earlier step\n")
    project.set(bot_mode="draft")
    number = project.repo.open(SHARD_TITLE, SHARD_LOG)
    project.run_event(project.repo.event("opened", number), env={"GITHUB_STEP_SUMMARY": str(summary)})
    assert summary.read_text().startswith("Earlier step\n### Draft for `acme/widgets#3`")
    assert SHARD_COMMAND in summary.read_text() and project.said(number) == []


def test_one_event_fails_aloud_when_the_forge_stays_down(project):
    project.github.spoil("GET", 503, times=100)
    payload = project.repo.event("opened", project.repo.open(SHARD_TITLE, SHARD_LOG))
    assert "503" in project.run_event(payload, expect=2).stderr


def test_init_sets_a_repository_up_and_looks_back(project):
    dejalog, repo = project.dejalog, project.repo
    for i in range(50):
        repo.open(f"Idea {i}", "It would be nice.", ago=40 * DAY)
    repo.open(SHARD_TITLE, SHARD_LOG, ago=30 * DAY, state="closed")
    lose_the_cache(project)
    dejalog.env = {
        key: value for key, value in dejalog.env.items() if "_BOT_" not in key and "_API" not in key
    }
    said = dejalog.run("bot", "init", "--api", project.github.url, repo.name).stdout
    assert "1 of the last 50 issues" in said and SHARD_COMMAND in said and "acme/widgets#3 " not in said
    workflow = (dejalog.folder / ".github/workflows/dejalog.yml").read_text()
    assert "sync acme/widgets issues/acme/widgets" in workflow
    assert not [line for line in workflow.splitlines() if "run:" in line and "${{" in line]

    assert project.github.url in (dejalog.folder / "dejalog.yml").read_text()
    lose_the_cache(project)
    assert SHARD_COMMAND in project.run_event(repo.event("opened", repo.open(SHARD_TITLE, SHARD_LOG))).stdout
    assert not project.github.calls("^[^G]")
    shutil.rmtree(dejalog.folder / ".github")
    again = dejalog.run("bot", "init", repo.name).stdout
    assert "Kept dejalog.yml" in again and "Wrote .github/workflows/dejalog.yml" in again
