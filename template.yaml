AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: cisift reads a CI run's logs and says whether it passed, why not, and whether that is new.

Parameters:
  WebhookKind:
    Type: String
    Default: slack
    AllowedValues: [slack, teams, discord, googlechat, mattermost, json]
    Description: The chat service behind the webhook. A route in the secret may name another.
  WebhookUrl:
    Type: String
    Default: ""
    NoEcho: true
    AllowedPattern: (none|https://\S+)?
    ConstraintDescription: must be an https URL, or the word none
    Description: Goes into a new secret. Answer none to fill that secret later, or to use ExistingSecretArn.
  ExistingSecretArn:
    Type: String
    Default: ""
    AllowedPattern: (arn:aws[a-z-]*:secretsmanager:[^*?\s]+)?
    ConstraintDescription: must be blank or the full ARN of a secret
    Description: A secret that holds one webhook URL, or a JSON map of route to url, kind and signing_secret.
  DefaultBranch:
    Type: String
    Default: main
    MinLength: 1
    Description: Its passing runs are the baseline.
  RetentionDays:
    Type: Number
    Default: 90
    MinValue: 1
    MaxValue: 3650
    Description: How long uploads, reports and history are kept.
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 5, 7, 14, 30, 60, 90, 180, 365]
    Description: How long the functions' own logs are kept.
  ExistingBucket:
    Type: String
    Default: ""
    AllowedPattern: ([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])?
    ConstraintDescription: must be blank or a bucket's name
    Description: A bucket in this region to watch, with its EventBridge notifications switched on.
  ExistingBucketPrefix:
    Type: String
    Default: ""
    AllowedPattern: ([^*?/][^*?]*)?
    ConstraintDescription: must not start with a slash or hold a wildcard
    Description: Only keys of the existing bucket that start with this are read, such as test-artifacts/.
  ExistingBucketKmsKeyArn:
    Type: String
    Default: ""
    AllowedPattern: (arn:aws[a-z-]*:kms:[^*?\s]+)?
    ConstraintDescription: must be blank or the ARN of a key
    Description: Needed only if the existing bucket is encrypted with a KMS key of your own. An alias will not do.
  KeyPattern:
    Type: String
    Default: ""
    Description: A regular expression whose named groups take the job and run id from a key. Blank is job/run id/file.
  AlarmEmail:
    Type: String
    Default: ""
    AllowedPattern: ([^@\s]+@[^@\s]+)?
    ConstraintDescription: must be blank or an email address
    Description: Where the alarms go.
  ViewerLinkDays:
    Type: Number
    Default: 0
    MinValue: 0
    MaxValue: 3650
    Description: Above 0, adds a public endpoint that shows a report to whoever has its link, for this many days.
  DigestSchedule:
    Type: String
    Default: cron(0 9 ? * MON *)
    AllowedPattern: off|cron\(.+\)
    ConstraintDescription: must be the word off, or a schedule such as cron(0 9 ? * MON *)
    Description: When the weekly digest is posted to chat, in UTC. Answer off for no digest.
  Architecture:
    Type: String
    Default: arm64
    AllowedValues: [arm64, x86_64]
    Description: The layer works on both. arm64 costs less.
  BucketName:
    Type: String
    Default: ""
    AllowedPattern: ([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])?
    ConstraintDescription: must be blank or a bucket's name
    Description: For the stack's own bucket, if the generated name is taken. Changing it later starts an empty bucket.

Conditions:
  CreatesSecret: !Equals [!Ref ExistingSecretArn, ""]
  HasWebhookUrl: !Not [!Or [!Equals [!Ref WebhookUrl, ""], !Equals [!Ref WebhookUrl, none]]]
  WatchesExistingBucket: !Not [!Equals [!Ref ExistingBucket, ""]]
  HasExistingPrefix: !Not [!Equals [!Ref ExistingBucketPrefix, ""]]
  HasKmsKey: !Not [!Equals [!Ref ExistingBucketKmsKeyArn, ""]]
  PostsDigest: !Not [!Equals [!Ref DigestSchedule, "off"]]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]
  HasViewer: !Not [!Equals [!Ref ViewerLinkDays, "0"]]
  HasBucketName: !Not [!Equals [!Ref BucketName, ""]]

Globals:
  Function:
    Runtime: python3.13
    Handler: app.handler
    Architectures: [!Ref Architecture]
    Layers: [!Ref CoreLayer]
    LoggingConfig:
      LogGroup: !Ref LogGroup
    Environment:
      Variables:
        # Not set in a deployment. It is declared because `sam local invoke` passes on only declared variables.
        AWS_ENDPOINT_URL: !Ref AWS::NoValue
        POWERTOOLS_LOG_LEVEL: INFO

Resources:
  CoreLayer:
    Type: AWS::Serverless::LayerVersion
    Properties:
      Description: The cisift package and its locked dependencies
      ContentUri: layers/core
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [arm64, x86_64]
      RetentionPolicy: Delete
    Metadata:
      BuildMethod: makefile
      BuildArchitecture: arm64

  # One group for all the functions, so that one search follows a run from upload to message.
  LogGroup:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /cisift/${AWS::StackName}
      RetentionInDays: !Ref LogRetentionDays

  # ---- Data. It outlives the stack, but not a first deployment that fails.

  Bucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      # The bucket depends on the function that it triggers, so that function spells this name out too.
      # Two stack ids can end alike, hence the parameter. Another default would replace existing buckets.
      BucketName: !If
        - HasBucketName
        - !Ref BucketName
        - !Sub
          - cisift-${AWS::AccountId}-${Suffix}
          - Suffix: !Select [4, !Split ["-", !Select [2, !Split ["/", !Ref AWS::StackId]]]]
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      OwnershipControls:
        Rules: [{ObjectOwnership: BucketOwnerEnforced}]
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      LifecycleConfiguration:
        Rules:
          - {Id: uploads, Status: Enabled, Prefix: uploads/, ExpirationInDays: !Ref RetentionDays}
          - {Id: results, Status: Enabled, Prefix: results/, ExpirationInDays: !Ref RetentionDays}
          - {Id: reports, Status: Enabled, Prefix: reports/, ExpirationInDays: !Ref RetentionDays}
          - {Id: messages, Status: Enabled, Prefix: messages/, ExpirationInDays: 7}
          - {Id: unfinished-uploads, Status: Enabled, AbortIncompleteMultipartUpload: {DaysAfterInitiation: 1}}

  BucketPolicy:
    Type: AWS::S3::BucketPolicy
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Bucket: !Ref Bucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: TlsOnly
            Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt Bucket.Arn, !Sub "${Bucket.Arn}/*"]
            Condition:
              Bool: {aws:SecureTransport: "false"}

  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
        - {AttributeName: by_lane, AttributeType: S}
        - {AttributeName: by_time, AttributeType: S}
        - {AttributeName: passing_by_lane, AttributeType: S}
        - {AttributeName: passing_by_time, AttributeType: S}
      # Local indexes change in the same write as their item and allow consistent reads; global ones do neither.
      LocalSecondaryIndexes:
        - IndexName: by_lane
          KeySchema: [{AttributeName: pk, KeyType: HASH}, {AttributeName: by_lane, KeyType: RANGE}]
          Projection: {ProjectionType: INCLUDE, NonKeyAttributes: [expires_at, tag]}
        - IndexName: by_time
          KeySchema: [{AttributeName: pk, KeyType: HASH}, {AttributeName: by_time, KeyType: RANGE}]
          Projection: {ProjectionType: INCLUDE, NonKeyAttributes: [expires_at, tag]}
        - IndexName: passing_by_lane
          KeySchema: [{AttributeName: pk, KeyType: HASH}, {AttributeName: passing_by_lane, KeyType: RANGE}]
          Projection: {ProjectionType: INCLUDE, NonKeyAttributes: [expires_at, tag]}
        - IndexName: passing_by_time
          KeySchema: [{AttributeName: pk, KeyType: HASH}, {AttributeName: passing_by_time, KeyType: RANGE}]
          Projection: {ProjectionType: INCLUDE, NonKeyAttributes: [expires_at, tag]}
      TimeToLiveSpecification: {AttributeName: expires_at, Enabled: true}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}

  WebhookSecret:
    Type: AWS::SecretsManager::Secret
    Condition: CreatesSecret
    Properties:
      Description: One webhook URL, or a JSON map of route to url, kind and signing_secret
      SecretString: !If [HasWebhookUrl, !Ref WebhookUrl, "{}"]

  # ---- Queues. Retention counts from the first send, so a failure queue keeps messages longer than its source.

  ParseFailureQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  AggregateQueue:
    Type: AWS::SQS::Queue
    Properties:
      FifoQueue: true
      DeduplicationScope: messageGroup
      FifoThroughputLimit: perMessageGroupId
      SqsManagedSseEnabled: true
      VisibilityTimeout: 720
      MessageRetentionPeriod: 604800
      RedrivePolicy: {deadLetterTargetArn: !GetAtt AggregateFailureQueue.Arn, maxReceiveCount: 6}

  AggregateFailureQueue:
    Type: AWS::SQS::Queue
    Properties:
      FifoQueue: true
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  PostQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      DelaySeconds: 20 # lets the archives of a run share one message
      VisibilityTimeout: 360
      MessageRetentionPeriod: 604800
      RedrivePolicy: {deadLetterTargetArn: !GetAtt PostFailureQueue.Arn, maxReceiveCount: 10}

  PostFailureQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  # ---- parse_archive: an upload becomes a result.

  ParseFunction:
    Type: AWS::Serverless::Function
    Properties:
      Description: Streams an uploaded archive and stores what it holds
      CodeUri: functions/parse_archive
      Role: !GetAtt ParseRole.Arn
      MemorySize: 1769 # one whole core; the parser cannot use more
      Timeout: 900
      Environment:
        Variables:
          POWERTOOLS_SERVICE_NAME: parse_archive
          BUCKET_NAME: !If
            - HasBucketName
            - !Ref BucketName
            - !Sub
              - cisift-${AWS::AccountId}-${Suffix}
              - Suffix: !Select [4, !Split ["-", !Select [2, !Split ["/", !Ref AWS::StackId]]]]
          AGGREGATE_QUEUE_URL: !Ref AggregateQueue
          EXISTING_BUCKET: !Ref ExistingBucket
          EXISTING_BUCKET_PREFIX: !Ref ExistingBucketPrefix
          KEY_PATTERN: !Ref KeyPattern
      EventInvokeConfig:
        MaximumRetryAttempts: 2
        DestinationConfig:
          OnFailure: {Type: SQS, Destination: !GetAtt ParseFailureQueue.Arn}
      Events:
        Upload:
          Type: S3
          Properties:
            Bucket: !Ref Bucket
            Events: s3:ObjectCreated:*
            Filter:
              S3Key:
                Rules: [{Name: prefix, Value: uploads/}]

  # The roles are written out because the ones that SAM generates hold managed policies with `Resource: '*'`.
  ParseRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: sts:AssumeRole}]
      Policies:
        - PolicyName: parse
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt LogGroup.Arn
              - Effect: Allow
                Action: sqs:SendMessage
                Resource: [!GetAtt AggregateQueue.Arn, !GetAtt ParseFailureQueue.Arn]
              - !If
                - WatchesExistingBucket
                - Effect: Allow
                  Action: s3:GetObject
                  Resource: !Sub arn:${AWS::Partition}:s3:::${ExistingBucket}/${ExistingBucketPrefix}*
                - !Ref AWS::NoValue
              - !If
                - WatchesExistingBucket
                - Effect: Allow
                  Action: s3:ListBucket # without it, S3 calls a missing object forbidden
                  Resource: !Sub arn:${AWS::Partition}:s3:::${ExistingBucket}
                - !Ref AWS::NoValue
              - !If
                - HasKmsKey
                - Effect: Allow
                  Action: kms:Decrypt
                  Resource: !Ref ExistingBucketKmsKeyArn
                - !Ref AWS::NoValue

  # Apart from its role, which must exist before the bucket does.
  ParseBucketPolicy:
    Type: AWS::IAM::Policy
    Properties:
      Roles: [!Ref ParseRole]
      PolicyName: own-bucket # not "bucket": updating a stack of version 0.1.0 deletes the policy of that name
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: s3:GetObject
            Resource: [!Sub "${Bucket.Arn}/uploads/*", !Sub "${Bucket.Arn}/results/*", !Sub "${Bucket.Arn}/config/*"]
          - Effect: Allow
            Action: s3:PutObject
            Resource: !Sub ${Bucket.Arn}/results/*
          - Effect: Allow
            Action: s3:ListBucket
            Resource: !GetAtt Bucket.Arn

  ExistingBucketRule:
    Type: AWS::Events::Rule
    Condition: WatchesExistingBucket
    Properties:
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail:
          bucket:
            name: [!Ref ExistingBucket]
          object: !If [HasExistingPrefix, {key: [{prefix: !Ref ExistingBucketPrefix}]}, !Ref AWS::NoValue]
      Targets:
        - Id: parse
          Arn: !GetAtt ParseFunction.Arn
          DeadLetterConfig: {Arn: !GetAtt ParseFailureQueue.Arn}

  ExistingBucketPermission:
    Type: AWS::Lambda::Permission
    Condition: WatchesExistingBucket
    Properties:
      FunctionName: !Ref ParseFunction
      Action: lambda:InvokeFunction
      Principal: events.amazonaws.com
      SourceArn: !GetAtt ExistingBucketRule.Arn

  ExistingBucketFailurePolicy:
    Type: AWS::SQS::QueuePolicy
    Condition: WatchesExistingBucket
    Properties:
      Queues: [!Ref ParseFailureQueue]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sqs:SendMessage
            Resource: !GetAtt ParseFailureQueue.Arn
            Condition:
              ArnEquals: {aws:SourceArn: !GetAtt ExistingBucketRule.Arn}

  # ---- aggregate_findings: a run's results and its history become a report.

  AggregateFunction:
    Type: AWS::Serverless::Function
    Properties:
      Description: Merges an archive into its run, and stores the run and its report
      CodeUri: functions/aggregate_findings
      Role: !GetAtt AggregateRole.Arn
      MemorySize: 1769 # one whole core, to merge 300 heavy archives in time
      Timeout: 120
      Environment:
        Variables:
          POWERTOOLS_SERVICE_NAME: aggregate_findings
          BUCKET_NAME: !Ref Bucket
          TABLE_NAME: !Ref Table
          AGGREGATE_QUEUE_URL: !Ref AggregateQueue
          POST_QUEUE_URL: !Ref PostQueue
          DEFAULT_BRANCH: !Ref DefaultBranch
          RETENTION_DAYS: !Ref RetentionDays
      Events:
        Results:
          Type: SQS
          Properties:
            Queue: !GetAtt AggregateQueue.Arn
            BatchSize: 1 # in a batch, one job's slow run would hold up the other jobs
            FunctionResponseTypes: [ReportBatchItemFailures]
        Digest:
          Type: Schedule
          Properties:
            # An event cannot have a condition, and a disabled one still needs a schedule.
            Schedule: !If [PostsDigest, !Ref DigestSchedule, rate(7 days)]
            State: !If [PostsDigest, ENABLED, DISABLED]

  AggregateRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: sts:AssumeRole}]
      Policies:
        - PolicyName: aggregate
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt LogGroup.Arn
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes, sqs:ChangeMessageVisibility]
                Resource: !GetAtt AggregateQueue.Arn
              - Effect: Allow
                Action: sqs:SendMessage
                Resource: [!GetAtt PostQueue.Arn, !GetAtt AggregateQueue.Arn]
              - Effect: Allow
                Action: s3:GetObject
                Resource: [!Sub "${Bucket.Arn}/results/*", !Sub "${Bucket.Arn}/reports/*", !Sub "${Bucket.Arn}/config/*"]
              - Effect: Allow
                Action: s3:PutObject
                Resource: !Sub ${Bucket.Arn}/reports/*
              - Effect: Allow
                Action: s3:ListBucket
                Resource: !GetAtt Bucket.Arn
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:BatchGetItem, dynamodb:PutItem, dynamodb:Query]
                Resource: !GetAtt Table.Arn
              - Effect: Allow
                Action: dynamodb:Query
                Resource: !Sub ${Table.Arn}/index/*

  # ---- post_summary: a report becomes a message, if it is news.

  PostFunction:
    Type: AWS::Serverless::Function
    Properties:
      Description: Decides whether a run is news, and posts it to each route's webhook
      CodeUri: functions/post_summary
      Role: !GetAtt PostRole.Arn
      MemorySize: 512
      Timeout: 60 # a lease on a message must last longer: see LEASE_SECONDS
      Environment:
        Variables:
          POWERTOOLS_SERVICE_NAME: post_summary
          BUCKET_NAME: !Ref Bucket
          TABLE_NAME: !Ref Table
          POST_QUEUE_URL: !Ref PostQueue
          POST_FAILURE_QUEUE_URL: !Ref PostFailureQueue
          WEBHOOK_SECRET_ARN: !If [CreatesSecret, !Ref WebhookSecret, !Ref ExistingSecretArn]
          WEBHOOK_KIND: !Ref WebhookKind
          VIEWER_URL: !If [HasViewer, !GetAtt ViewerUrl.FunctionUrl, ""]
          VIEWER_KEY_ARN: !If [HasViewer, !Ref ViewerKey, ""]
          VIEWER_LINK_DAYS: !If [HasViewer, !Ref ViewerLinkDays, ""]
          DEFAULT_BRANCH: !Ref DefaultBranch
          RETENTION_DAYS: !Ref RetentionDays
      Events:
        Reports:
          Type: SQS
          Properties:
            Queue: !GetAtt PostQueue.Arn
            BatchSize: 1 # in a batch, one route's time-outs would hold up the other routes
            FunctionResponseTypes: [ReportBatchItemFailures]

  PostRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: sts:AssumeRole}]
      Policies:
        - PolicyName: post
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt LogGroup.Arn
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes, sqs:ChangeMessageVisibility]
                Resource: !GetAtt PostQueue.Arn
              - Effect: Allow
                Action: sqs:SendMessage
                Resource: [!GetAtt PostQueue.Arn, !GetAtt PostFailureQueue.Arn]
              - Effect: Allow
                Action: s3:GetObject
                Resource: [!Sub "${Bucket.Arn}/reports/*", !Sub "${Bucket.Arn}/messages/*", !Sub "${Bucket.Arn}/config/*"]
              - Effect: Allow
                Action: s3:PutObject
                Resource: !Sub ${Bucket.Arn}/messages/*
              - Effect: Allow
                Action: s3:ListBucket
                Resource: !GetAtt Bucket.Arn
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:BatchGetItem, dynamodb:PutItem]
                Resource: !GetAtt Table.Arn
              - Effect: Allow
                Action: dynamodb:Query
                Resource: !Sub ${Table.Arn}/index/by_lane
              - Effect: Allow
                Action: secretsmanager:GetSecretValue
                Resource: !If [CreatesSecret, !Ref WebhookSecret, !Ref ExistingSecretArn]
              - !If
                - HasViewer
                - Effect: Allow
                  Action: secretsmanager:GetSecretValue
                  Resource: !Ref ViewerKey
                - !Ref AWS::NoValue

  # ---- view_report, if asked for: a signed link becomes a report's page.

  ViewerKey:
    Type: AWS::SecretsManager::Secret
    Condition: HasViewer
    Properties:
      Description: Signs the links to cisift's reports. A new value revokes them all.
      GenerateSecretString: {PasswordLength: 64, ExcludePunctuation: true}

  ViewerFunction:
    Type: AWS::Serverless::Function
    Condition: HasViewer
    Properties:
      Description: Shows a report to whoever has a signed link to it
      CodeUri: functions/view_report
      Role: !GetAtt ViewerRole.Arn
      MemorySize: 512
      Timeout: 15
      Environment:
        Variables:
          POWERTOOLS_SERVICE_NAME: view_report
          BUCKET_NAME: !Ref Bucket
          VIEWER_KEY_ARN: !Ref ViewerKey

  # Written out: given FunctionUrlConfig, `sam deploy --guided` asks about a public URL even with the viewer off.
  ViewerUrl:
    Type: AWS::Lambda::Url
    Condition: HasViewer
    Properties:
      TargetFunctionArn: !GetAtt ViewerFunction.Arn
      AuthType: NONE

  ViewerUrlPermission:
    Type: AWS::Lambda::Permission
    Condition: HasViewer
    Properties:
      FunctionName: !Ref ViewerFunction
      Action: lambda:InvokeFunctionUrl
      Principal: "*"
      FunctionUrlAuthType: NONE

  ViewerInvokePermission:
    Type: AWS::Lambda::Permission
    Condition: HasViewer
    Properties:
      FunctionName: !Ref ViewerFunction
      Action: lambda:InvokeFunction
      Principal: "*"
      InvokedViaFunctionUrl: true

  ViewerRole:
    Type: AWS::IAM::Role
    Condition: HasViewer
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: sts:AssumeRole}]
      Policies:
        - PolicyName: view
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt LogGroup.Arn
              - Effect: Allow
                Action: s3:GetObject
                Resource: [!Sub "${Bucket.Arn}/reports/*.html"]
              - Effect: Allow
                Action: secretsmanager:GetSecretValue
                Resource: !Ref ViewerKey

  # ---- For CI.

  UploadPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Lets CI upload logs to cisift, and nothing else
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [s3:PutObject, s3:AbortMultipartUpload]
            Resource: !If
              - WatchesExistingBucket
              - !Sub arn:${AWS::Partition}:s3:::${ExistingBucket}/${ExistingBucketPrefix}*
              - !Sub ${Bucket.Arn}/uploads/*
          - !If
            - HasKmsKey
            - Effect: Allow
              Action: [kms:GenerateDataKey, kms:Decrypt] # a multipart upload needs both
              Resource: !Ref ExistingBucketKmsKeyArn
              Condition:
                StringEquals: {kms:ViaService: !Sub "s3.${AWS::Region}.amazonaws.com"}
            - !Ref AWS::NoValue

  ReadPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Lets CI or a person read cisift's reports and history, but not the uploads or the webhook
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: cloudformation:DescribeStacks
            Resource: !Ref AWS::StackId
          - Effect: Allow
            Action: s3:GetObject
            Resource: [!Sub "${Bucket.Arn}/reports/*", !Sub "${Bucket.Arn}/config/*"]
          - Effect: Allow
            Action: s3:ListBucket
            Resource: !GetAtt Bucket.Arn
          - Effect: Allow
            Action: [dynamodb:GetItem, dynamodb:BatchGetItem, dynamodb:Query]
            Resource: !GetAtt Table.Arn
          - Effect: Allow
            Action: dynamodb:Query
            Resource: !Sub ${Table.Arn}/index/*

  # ---- Alarms.

  # Not encrypted: CloudWatch cannot publish to a topic under the AWS-managed key, and alarms hold no log text.
  AlarmTopic:
    Type: AWS::SNS::Topic

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties:
      TopicArn: !Ref AlarmTopic
      Protocol: email
      Endpoint: !Ref AlarmEmail

  ParseFailureAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: An upload was not analyzed. Read the logs, then run `cisift redrive`.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt ParseFailureQueue.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  AggregateFailureAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A result was not added to its run. Read the logs, then run `cisift redrive`.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt AggregateFailureQueue.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  PostFailureAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A message was not delivered. Mend the webhook (`cisift doctor`), then run `cisift redrive`.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt PostFailureQueue.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  AggregateAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A result has waited half an hour for aggregate_findings.
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{Name: QueueName, Value: !GetAtt AggregateQueue.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 1800
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  PostAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A message has waited half an hour. Its webhook may be down.
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{Name: QueueName, Value: !GetAtt PostQueue.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 1800
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

Outputs:
  UploadBucketName:
    Description: Where CI uploads
    Value: !If [WatchesExistingBucket, !Ref ExistingBucket, !Ref Bucket]
  UploadPrefix:
    Description: What the key of an upload starts with
    Value: !If [WatchesExistingBucket, !Ref ExistingBucketPrefix, uploads/]
  UploadPolicyArn:
    Description: Attach this to the role that CI uploads with
    Value: !Ref UploadPolicy
  ReadPolicyArn:
    Description: Attach this to a role that waits for reports or reads them
    Value: !Ref ReadPolicy
  WebhookSecretArn:
    Description: The secret that holds the webhook URL, or the routes
    Value: !If [CreatesSecret, !Ref WebhookSecret, !Ref ExistingSecretArn]
  BucketName:
    Description: Holds the results, the reports and the configuration
    Value: !Ref Bucket
  TableName:
    Description: Holds the history
    Value: !Ref Table
  LogGroupName:
    Description: The logs of all the functions
    Value: !Ref LogGroup
  AlarmTopicArn:
    Description: Subscribe to this for the alarms
    Value: !Ref AlarmTopic
  DefaultBranch:
    Value: !Ref DefaultBranch
  WebhookKind:
    Value: !Ref WebhookKind
  ParseFunctionName:
    Value: !Ref ParseFunction
  ParseFailureQueueUrl:
    Value: !Ref ParseFailureQueue
  AggregateQueueUrl:
    Value: !Ref AggregateQueue
  AggregateFailureQueueUrl:
    Value: !Ref AggregateFailureQueue
  PostQueueUrl:
    Value: !Ref PostQueue
  PostFailureQueueUrl:
    Value: !Ref PostFailureQueue
