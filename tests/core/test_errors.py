import pytest

from setphrase.core.errors import without_credentials


@pytest.mark.parametrize(
    "uri",
    ["s3://me:se/cr+et@bucket/a", "s3://me:12/secret@bucket/a", "s3://bucket/a?secret_key=secret"],
)
def test_credentials_are_removed(uri):
    assert without_credentials(f"Saved to {uri}.") == "Saved to s3://bucket/a."
