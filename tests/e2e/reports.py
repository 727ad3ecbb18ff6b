"""The reports and earlier threads that the bot's tests share."""

MARKER = "<!-- dejalog -->"

SHARD_TITLE = "Loading a checkpoint fails with a shard table mismatch"
SHARD_ERROR = (
    "widgets.errors.ShardMismatchError: shard table of layer_norm.gamma has 4 parts but the manifest lists 8"
)
SHARD_LOG = f"""```
Traceback (most recent call last):
  File "train.py", line 31, in <module>
    model = widgets.load(path)
  File "widgets/checkpoint.py", line 212, in restore_shards
    verify_manifest(table)
{SHARD_ERROR}
```"""
SHARD_COMMAND = "python -m widgets.reshard --parts 8 checkpoint/"
SHARD_FIX = f"The manifest is out of date. To fix it, run:\n\n```\n{SHARD_COMMAND}\n```"
THANKS = "Thanks, that fixed it!"

QUOTA_TITLE = "Uploading artifacts stops with a quota ledger error"
QUOTA_LOG = """```
Traceback (most recent call last):
  File "widgets/upload.py", line 88, in reserve_quota
    ledger.charge(size)
widgets.errors.QuotaLedgerError: ledger for bucket nightly_artifacts is sealed and cannot be charged
```"""
QUOTA_FIX = "You can fix this by unsealing the bucket in the console."

NEW_TITLE = "Fonts render upside down"
NEW_LOG = "```\nOverflowError: glyph atlas cannot hold the kerning pairs of Zapfino\n```"
