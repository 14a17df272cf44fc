"""Checks a stack along the way of an upload. Every problem comes with its fix."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from cisift.adapters.stack import AWS_ERRORS, Stack, error_code
from cisift.cli.operating import stored_config
from cisift.cli.operating.diagnosis import Diagnosis, ok, problem, warning
from cisift.cli.operating.failure_queues import FAILURE_QUEUES, FailureQueue, json_body, poll_seconds, waiting
from cisift.cli.operating.webhook_checks import check_webhooks
from cisift.config import parse_config
from cisift.match.redaction import redact
from cisift.model.errors import UsageError
from cisift.read.facts import check_key_pattern, from_key

Check = Callable[[Stack], Iterator[Diagnosis]]

_FEW_EXECUTIONS = 50
_BACKLOG = 100
_CONSUMERS = {"aggregate_findings": "AggregateQueueUrl", "post_summary": "PostQueueUrl"}


def examine(stack: Stack, *, send_test: bool = False) -> Iterator[tuple[str, Diagnosis]]:
    """Each diagnosis with its subject. A check that AWS refuses is reported, and the others still run."""
    deployment = _deployment(stack)
    yield "stack", deployment
    if deployment.level == "problem":
        return
    checks: list[tuple[str, Check]] = [
        ("uploads", _uploads),
        ("configuration", _configuration),
        ("history", _table),
        ("webhook", partial(check_webhooks, send_test=send_test)),
        ("queues", _failures),
    ]
    if not stack.description.is_embedded:  # which delivers messages itself, and has no alarms
        checks += [("queues", _consumers), ("concurrency", _concurrency), ("alarms", _alarms)]
    for subject, check in checks:
        try:
            for diagnosis in check(stack):
                yield subject, diagnosis
        except AWS_ERRORS as error:
            yield subject, _unchecked(stack, error)


def _unchecked(stack: Stack, error: Exception) -> Diagnosis:
    if any(word in error_code(error) for word in ("NoSuch", "NotFound", "NonExistent", "DoesNotExist")):
        return problem(stack.explain(error), "restore what was deleted, or deploy a new stack")
    return problem(f"not checked: {stack.explain(error)}", "try again, with credentials that may read the stack")


def _change(stack: Stack, setting: str) -> str:
    """The other parameters keep their values. A guided deployment would ask for the webhook again, and replace it."""
    region = stack.client("cloudformation").meta.region_name
    words = f"--stack-name {stack.name} --region {region} --parameter-overrides {setting} --save-params"
    return f"run: make deploy ARGS='{words}'"


def _deployment(stack: Stack) -> Diagnosis:
    status = stack.description.status
    text = f"{stack.name} is {status}"
    events = f"aws cloudformation describe-stack-events --stack-name {stack.name}"
    if status == "ROLLBACK_COMPLETE":
        return problem(f"{text}: it was never created", f"see why with '{events}', delete the stack and deploy again")
    if status.endswith("_FAILED"):
        return problem(text, f"see why with '{events}'")
    if status.endswith("_IN_PROGRESS"):
        return (warning if stack.description.outputs else problem)(text, "wait for CloudFormation to finish")
    stack.output("ParseFunctionName")  # refuses a stack that is not cisift's
    if "ROLLBACK" in status:
        return warning(f"{text}: its last update was undone", f"see why with '{events}'")
    return ok(text)


def _uploads(stack: Stack) -> Iterator[Diagnosis]:
    s3, bucket = stack.client("s3"), stack.upload_bucket
    place = f"s3://{bucket}/{stack.upload_prefix}"
    if not stack.description.is_embedded:
        yield from _own_trigger(stack) if bucket == stack.bucket else _existing_trigger(stack)
    listed = s3.list_objects_v2(Bucket=bucket, Prefix=stack.upload_prefix, MaxKeys=100).get("Contents", ())
    if key := next((entry["Key"] for entry in listed if not entry["Key"].endswith("/")), None):
        yield ok(f"they arrive in {place}")
        yield from _key_reading(stack, key)
    else:
        yield warning(f"there are none yet in {place}", "send some logs with 'cisift upload PATH'")


def _key_reading(stack: Stack, key: str) -> Iterator[Diagnosis]:
    """A pattern that matches nothing is no error, so only an example shows whether it does what was meant."""
    pattern = stored_config.in_force(stack).key_pattern or stack.description.parameters.get("KeyPattern")
    if pattern or stack.upload_bucket != stack.bucket:
        with suppress(UsageError):  # the configuration's check reports a broken pattern
            facts = from_key(key, stack.upload_prefix, pattern)
            yield ok(f"the key {key} is read as job '{facts.job or 'default'}', run '{facts.run_id or 'unnamed'}'")


def _own_trigger(stack: Stack) -> Iterator[Diagnosis]:
    notifications = stack.client("s3").get_bucket_notification_configuration(Bucket=stack.bucket)
    targets = [each["LambdaFunctionArn"] for each in notifications.get("LambdaFunctionConfigurations", ())]
    function = stack.output("ParseFunctionName")
    if not any(target.endswith(f":{function}") for target in targets):
        yield problem(
            "the bucket no longer notifies parse_archive",
            f"in the bucket's properties, send all object create events under uploads/ to {function}",
        )


def _existing_trigger(stack: Stack) -> Iterator[Diagnosis]:
    s3, bucket = stack.client("s3"), stack.upload_bucket
    region = s3.head_bucket(Bucket=bucket).get("BucketRegion")
    if region and region != s3.meta.region_name:
        yield problem(f"{bucket} is in {region}, and its events stay there", f"deploy the stack in {region}")
    if "EventBridgeConfiguration" not in s3.get_bucket_notification_configuration(Bucket=bucket):
        yield problem(
            f"{bucket} does not send events to EventBridge",
            "switch on 'Amazon EventBridge' in the bucket's properties, then run 'cisift backfill'",
        )
    for rule in s3.get_bucket_encryption(Bucket=bucket)["ServerSideEncryptionConfiguration"]["Rules"]:
        key = rule.get("ApplyServerSideEncryptionByDefault", {}).get("KMSMasterKeyID", "alias/aws/s3")
        granted = stack.description.parameters.get("ExistingBucketKmsKeyArn", "")
        if not key.endswith("alias/aws/s3") and ":key/" not in granted:
            yield problem(
                f"{bucket} is encrypted with a key that parse_archive may not use",
                f"with the ARN of the key {key}, not of an alias, {_change(stack, 'ExistingBucketKmsKeyArn=ARN')}",
            )


def _configuration(stack: Stack) -> Iterator[Diagnosis]:
    if pattern := stack.description.parameters.get("KeyPattern"):
        try:
            check_key_pattern(pattern)
        except UsageError as error:
            yield problem(f"the parameter KeyPattern is ignored: {error}", _change(stack, 'KeyPattern="PATTERN"'))
    data = stored_config.fetch(stack)
    try:
        config = None if data is None else parse_config(data, stored_config.location(stack))
    except UsageError as error:
        yield problem(f"it is ignored: {error}", "correct the file, and store it with 'cisift config push FILE'")
    else:
        yield ok(stored_config.describe(config) if config else "there is none, so the defaults apply")


def _table(stack: Stack) -> Iterator[Diagnosis]:
    status = stack.client("dynamodb").describe_table(TableName=stack.table)["Table"]["TableStatus"]
    text = f"the table {stack.table} is {status}"
    yield ok(text) if status in ("ACTIVE", "UPDATING") else problem(text, "see the table in the DynamoDB console")


def _failures(stack: Stack) -> Iterator[Diagnosis]:
    counts = {queue: count for queue in FAILURE_QUEUES if (count := waiting(stack, queue.output))}
    tail = f"'aws logs tail {stack.output('LogGroupName')}'"
    logs = "the output of 'cisift serve'" if stack.description.is_embedded else tail
    for queue, count in counts.items():
        yield problem(
            f"{count} in the failure queue of {queue.function}{_one_cause(stack, queue)}",
            f"mend the cause (see {logs}), then run 'cisift redrive'",
        )
    if not counts:
        yield ok("the three failure queues are empty")


def _one_cause(stack: Stack, queue: FailureQueue) -> str:
    peek = stack.client("sqs").receive_message(
        QueueUrl=stack.output(queue.output), VisibilityTimeout=0, WaitTimeSeconds=poll_seconds(stack)
    )
    for body in map(json_body, peek.get("Messages", ())):
        response = body.get("responsePayload")
        if cause := body.get("problem") or (response.get("errorMessage") if isinstance(response, dict) else None):
            return f", such as: {redact(str(cause))[:200]}"
    return ""


def _consumers(stack: Stack) -> Iterator[Diagnosis]:
    for function, output in _CONSUMERS.items():
        queue = stack.client("sqs").get_queue_attributes(QueueUrl=stack.output(output), AttributeNames=["QueueArn"])
        mappings = stack.client("lambda").list_event_source_mappings(EventSourceArn=queue["Attributes"]["QueueArn"])
        mapping = next(iter(mappings["EventSourceMappings"]), None)
        if mapping is None:
            yield problem(f"{function} is not connected to its queue", "add the queue as the function's trigger again")
        elif mapping["State"] in ("Disabled", "Disabling"):
            yield problem(
                f"{function} is switched off from its queue",
                f"aws lambda update-event-source-mapping --uuid {mapping['UUID']} --enabled",
            )
        elif (count := waiting(stack, output)) > _BACKLOG:
            yield warning(f"{count} wait for {function}", "unless a backfill is running, look for errors in the logs")
        else:
            yield ok(f"{function} reads its queue")


def _concurrency(stack: Stack) -> Iterator[Diagnosis]:
    limit = stack.client("lambda").get_account_settings()["AccountLimit"]["UnreservedConcurrentExecutions"]
    text = f"the account runs at most {limit:,} functions at once"
    if limit < _FEW_EXECUTIONS:
        fix = "in Service Quotas, ask for more of Lambda's 'Concurrent executions'"
        yield warning(f"{text}, so bursts can delay messages", fix)
    else:
        yield ok(text)


def _alarms(stack: Stack) -> Iterator[Diagnosis]:
    listed = stack.client("sns").list_subscriptions_by_topic(TopicArn=stack.output("AlarmTopicArn"))
    arns = [subscription["SubscriptionArn"] for subscription in listed["Subscriptions"]]
    if any(arn.startswith("arn:") for arn in arns):
        yield ok("they reach a subscriber")
    elif arns:
        yield warning("their subscription is not confirmed", "follow the link in the email from AWS Notifications")
    else:
        yield warning("nobody is told of them", _change(stack, "AlarmEmail=ADDRESS"))
