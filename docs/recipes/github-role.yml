# A role that one repository's workflows can assume through OIDC, and that can only upload and, if asked, read reports.
# The account needs the identity provider token.actions.githubusercontent.com. This prints RepositoryWithIds:
#   gh api repos/OWNER/NAME --jq '"\(.owner.login)@\(.owner.id)/\(.name)@\(.id)"'
AWSTemplateFormatVersion: "2010-09-09"
Parameters:
  Repository:
    Type: String
    AllowedPattern: "[^/@*?]+/[^/@*?]+"
    Description: As owner/name, in GitHub's own letter case
  RepositoryWithIds:
    Type: String
    AllowedPattern: "[^/@*?]+@[0-9]+/[^/@*?]+@[0-9]+"
    Description: As owner@123/name@456. Repositories created since 15 July 2026, and others that opt in, sign in so.
  UploadPolicyArn:
    Type: String
    Description: The cisift stack's output of this name
  ReadPolicyArn:
    Type: String
    Default: ""
    Description: The cisift stack's output of this name, if workflows are to wait for reports or fetch them
Conditions:
  Reads: !Not [!Equals [!Ref ReadPolicyArn, ""]]
Resources:
  Role:
    Type: AWS::IAM::Role
    Properties:
      ManagedPolicyArns:
        - !Ref UploadPolicyArn
        - !If [Reads, !Ref ReadPolicyArn, !Ref AWS::NoValue]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRoleWithWebIdentity
            Principal:
              Federated: !Sub arn:${AWS::Partition}:iam::${AWS::AccountId}:oidc-provider/token.actions.githubusercontent.com
            Condition:
              StringEquals:
                token.actions.githubusercontent.com:aud: sts.amazonaws.com
              StringLike:
                token.actions.githubusercontent.com:sub:
                  - !Sub repo:${Repository}:*
                  - !Sub repo:${RepositoryWithIds}:*
Outputs:
  RoleArn:
    Value: !GetAtt Role.Arn
