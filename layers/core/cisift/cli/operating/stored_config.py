"""The configuration file in the stack's bucket."""

from cisift.adapters.stack import AWS_ERRORS, Stack, error_code
from cisift.config import MAX_CONFIG_BYTES, parse_config
from cisift.model.config import Config
from cisift.model.errors import UsageError
from cisift.pipeline.storage import CONFIG_KEY

PREVIOUS_KEY = CONFIG_KEY + ".previous"


def location(stack: Stack) -> str:
    return f"s3://{stack.bucket}/{CONFIG_KEY}"


def fetch(stack: Stack) -> bytes | None:
    try:
        stored = stack.client("s3").get_object(Bucket=stack.bucket, Key=CONFIG_KEY)
    except AWS_ERRORS as error:
        if error_code(error) == "NoSuchKey":
            return None
        raise
    data: bytes = stored["Body"].read(MAX_CONFIG_BYTES + 1)
    return data


def in_force(stack: Stack) -> Config:
    """What the functions use: the defaults, if the stored file is missing or broken."""
    try:
        return parse_config(fetch(stack) or b"", CONFIG_KEY)
    except UsageError:
        return Config()


def push(stack: Stack, data: bytes, source: str) -> bool:
    """Checks the file and stores it, keeping the one that it replaces. False if it is there already."""
    parse_config(data, source)
    previous = fetch(stack)
    if previous == data:
        return False
    s3 = stack.client("s3")
    if previous is not None:
        s3.copy_object(Bucket=stack.bucket, Key=PREVIOUS_KEY, CopySource={"Bucket": stack.bucket, "Key": CONFIG_KEY})
    s3.put_object(Bucket=stack.bucket, Key=CONFIG_KEY, Body=data, ContentType="application/toml")
    return True


def describe(config: Config) -> str:
    return f"rules: {len(config.rules)}, routes: {len(config.routes)}, notify: {config.notify}"
