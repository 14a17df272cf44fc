import boto3
from botocore.stub import Stubber

from cisift.adapters.objects import S3Objects


def test_a_report_is_written_again_when_the_write_that_it_raced_with_is_not_there():
    s3 = boto3.client("s3")
    with Stubber(s3) as answers:
        answers.add_client_error("put_object", "ConditionalRequestConflict", http_status_code=409)
        answers.add_client_error("head_object", "404", http_status_code=404)
        answers.add_response("put_object", {})
        S3Objects(s3, "bucket").publish("reports/a/1/1.json", b"{}", "application/json", 1)
        answers.assert_no_pending_responses()
