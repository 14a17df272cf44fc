"""Credentials as arguments of a command, as a shell echoes it or as Python and JSON print its list of arguments.

An option with a telling name, such as `--password`, needs no entry here: see `assignments`.
"""

import re
from collections.abc import Iterator

from cisift.match.redaction.kind import Finder, SecretKind, Span, matching
from cisift.match.redaction.values import QUOTE, is_given, is_option, value_end

# Between two arguments: spaces, a continued line, or "', '" in a list, which can have a line for each.
_GAP = rf"(?:(?:{QUOTE})?(?:,(?:\r*\n(?=[ \t]*+[bu]?{QUOTE}))?|[ \t]|\\\r?\n){{1,40}}+(?:[bu]?{QUOTE})?)"
_COMMAND_CHARS = 300
_ARGUMENT = r"""[^\s"',]{1,200}+"""
_REST_OF_COMMAND = r"""(?:\\\r?\n|["'],\r*\n(?=[ \t]*+\\*+["'])|(?![ \t]\||&&|;[ \t]|(?<!\\)\\n)[^\n])*+"""
_PROGRAM_START = r"(?<![\w-])(?<!-[opsk] )(?<!--name )(?!(?<=/)login|-u -)"  # not "gcc -o login", "python -u -m"
_OPENING_QUOTE = rf"({QUOTE})(?:[\w.@+/=-]+[:,%]?)?\Z"  # also where it opens more than the secret: '-px y', 'ci:x y'
_NUMBERS = r"\d{1,3}|\d{1,5}(?:(?:[.:]\d{1,5})+|(?:[.:]\d{1,5})*/(?:tcp|udp))"  # a count, an address, "80:8080/tcp"
# A command up to a -p that can mean a port: any program's with a user, one that another runs, or `mysql -p 3306`.
_TAKES_A_PORT = r"""(?s)(?:--?u|.*\b(?:ssh|scp|sftp|run|create)\b|(?:mysql|maria)(?=.*-p\W+\Z)).*-p\W*"""


def _command(name: str, programs: str, lead: str, secrets: tuple[str, ...], harmless: tuple[str, ...]) -> SecretKind:
    """After one of `programs`, the secret is what follows `lead`. A space in either is the gap between arguments."""
    trigger = r"(?:^|\W)(?:" + programs.replace(" ", r"\W+b?\W?") + r""")(?:\.exe)?[\s\\"',]"""
    program = rf"(?:{programs.replace(' ', _GAP)})(?:\.exe)?(?={_GAP})"
    lead = lead.replace(" ", _GAP).replace("ARGUMENT", _ARGUMENT)

    def find(text: str) -> Iterator[Span]:
        for called, start, stop in _arguments(program, text):
            for found in re.finditer(lead, text[start:stop]):
                end = start + found.end()
                if span := _argument_at(text, end, found[0], command=text[max(called, end - _COMMAND_CHARS) : end]):
                    yield span

    return SecretKind(name, trigger, find, secrets, harmless)


def _arguments(program: str, text: str) -> Iterator[tuple[int, int, int]]:
    """Where each call of a program starts, and where its arguments start and end."""
    done = 0
    for name in re.finditer(program, text):
        if name.start() >= done and re.compile(_PROGRAM_START).match(text, name.start()):
            rest = re.compile(_REST_OF_COMMAND).match(text, name.end())
            done = rest.end() if rest else name.end()
            yield name.start(), name.end(), done


def _argument_at(text: str, start: int, lead: str, command: str) -> Span | None:
    quote = re.search(_OPENING_QUOTE, lead)
    if not quote and (quote := re.match(f"({QUOTE})", text[start : start + 8])):  # -p'x'
        start += quote.end()
    end = value_end(text, start, quote[1] if quote else None, len(text))
    value = text[start : min(end, start + 200)]
    is_next_option = is_option(value) and not lead.endswith(("-p", ":", "="))
    is_port = value.isdecimal() and len(value) <= len("65535") and re.fullmatch(_TAKES_A_PORT, command)
    return (
        (start, end) if is_given(value) and not (is_next_option or is_port or re.fullmatch(_NUMBERS, value)) else None
    )


def _option(letters: str) -> str:
    return rf" -[{letters}](?: |=)"


_READS_A_SECRET = r"--[a-z-]*(?:password|token|secret|key)-stdin|--with-token|--passphrase-fd"
_READS_A_SECRET += r"|chpasswd|passwd\ --stdin|sudo\ -S|kinit|vault\ login"
_ECHO = r"""(?:echo(?:\ -[neE]+)*|Write-Output|cat\ <<<|printf(?:\ \\*["']?%s(?:\\+n)?\\*["']?)?)\ {1,8}"""
_WORD = r"""(?:\\*"([^"\\\n]{1,4000}+)\\*" | '([^'\n]{1,4000}+)' | ([^\s"'|][^\s|]{0,4000}+))"""
_TRACED = r"[^\n]{0,40}?\++\ "  # how `set -x` starts the line of each part of a pipeline


def _any_of(*finders: Finder) -> Finder:
    return lambda text: (span for find in finders for span in find(text))


KINDS = (
    _command(
        "password after -p",
        r"login|sshpass|twine|(?:poetry|uv|vsce|ovsx) publish|nuget|mysql[a-z]*|mariadb(?:-[a-z]+)?|mongo[a-z]*|cqlsh"
        r"|cypher-shell|beeline|useradd|7za?|unrar|altool|signtool|certutil|(?:create|unlock)-keychain|conan user"
        r"|maturin|-u|--username",
        r" (?:-p(?: |=|(?!assword|ort\b|:))|/p )",
        secrets=(
            "docker login -u ci -p {word} registry.example.com",
            "Command '['docker', 'login', '-u', 'ci', '-p', '{word} {word}!', 'reg']' returned non-zero exit status 1.",
            'exec ["helm","registry","login","-p","{word}"]',
            "az login --service-principal \\\n  -u ci \\\n  -p {word}",
            "sshpass -p '{word} {word}' ssh -p 22 host",
            "twine upload -u ci -p {word} dist/*; poetry publish -p {word}; dotnet nuget add source a -p {word}",
            "mysql -h db -p{short} shop; mariadb -p'{word}'; mongodump -p {word}",
            "mariadb-admin '-p{word} {word}' ping; mysql -p-{word}",
            "Command '['mysql', '-p{word} {word}']' failed",
            '"cmd": [\n    "docker",\n    "login",\n    "-p",\n    "{word}",\n    "reg"\n]',
            "maturin upload -p {word}",
            "cqlsh -p {word}; cypher-shell -p {word}; beeline -p {word}; useradd -p {word} ci; ovsx publish -p {word}",
            "oras push -u ci -p {word}; helm push --username ci -p {word}; conan user -p {word}",
            "7z x -p{word} a.7z; unrar x -p{word} a.rar",
            "xcrun altool -p {word}; signtool.exe sign /p {word}; certutil -p {word}",
            "security unlock-keychain -p {word}",
        ),
        harmless=(
            "docker run mysql -p 3306:3306",
            "oc login -u ci -p $PASSWORD",
            "login && mkdir -p out",
            "python -u -m pytest -p xdist",
        ),
    ),
    _command(
        "password after -P or -N",
        r"sqlcmd|isql|bcp|mosquitto_[ps]ub|ipmitool|p4|(?:un)?zip|ssh-keygen|security import|pdm publish",
        r" -[PN](?: |=)?",
        secrets=(
            "/opt/mssql-tools/bin/sqlcmd -S db -U sa -P '{word}'; bcp shop out a -P {word}; mosquitto_pub -P {word}",
            "isql -U sa -P {word}; p4 -P {word} sync; pdm publish -P {word}",
            "ipmitool -P {word}; unzip -P {word} a.zip; ssh-keygen -p -P {word} -N {word}; security import a -P {word}",
        ),
        harmless=("ssh-keygen -N '' -f id", "unzip -p a.zip notes"),
    ),
    _command(
        "password after -a or -w",
        r"(?:redis|valkey|keydb)-(?:cli|benchmark)|hatch publish|ldap[a-z]+|add-generic-password",
        _option("aw"),
        secrets=(
            "redis-cli -a {word}; hatch publish -a {word}; ldapsearch -w {word}; add-generic-password -w {word}",
            "keydb-cli -a {word}; redis-benchmark -a {word}",
        ),
        harmless=("redis-cli -h cache ping",),
    ),
    _command(
        "key after -k",
        r"nuget|choco|openssl (?:enc|aes[a-z0-9-]+)|set-key-partition-list",
        _option("kK"),
        secrets=(
            "dotnet nuget push a.nupkg -k {word}; choco push -k={word}",
            "openssl enc -k {word}; openssl aes-256-cbc -K {hex32}; security set-key-partition-list -k {word}",
        ),
        harmless=("pytest -k nuget",),
    ),
    _command(
        "token after -t",
        r"codecov|influx|doctl|flyctl|vercel|anaconda|uv publish",
        _option("t"),
        secrets=(
            "codecov -t {word}; influx write -t {word}; doctl -t {word}",
            "vercel -t {word}; flyctl deploy -t {word}; anaconda -t {word}; uv publish -t {word}",
        ),
        harmless=("docker build -t codecov .",),
    ),
    _command(
        "password after a keyword",
        r"keytool|mysqladmin|(?:redis|valkey)-cli|db2 connect|openssl dgst|pk12util",
        r" (?:-new|-hmac|-W|password|AUTH|auth|using) (?!on |incorrect)",
        secrets=(
            "keytool -storepasswd -new {word}; db2 connect to shop user ci using {word}",
            "Command '['mysqladmin', '-u', 'root', 'password', '{word}']' failed",
            "openssl dgst -sha256 -hmac {word}; pk12util -i a.p12 -W {word}",
            "redis-cli AUTH {word}; valkey-cli -h cache auth {word}",
        ),
        harmless=("keytool error: password was incorrect", "mysqladmin: Using a password on the command line"),
    ),
    _command(
        "a secret that is being stored",
        r"secrets? (?:set|put)|put-parameter|create secret",
        r" (?:(?:-b|--body|--value)(?: |=)|--from-literal(?: |=)[\w.-]+=)",
        secrets=(
            "gh secret set DSN --body {word}; aws ssm put-parameter --value '{word}'",
            "kubectl create secret generic db --from-literal=dsn={word}; wrangler secret put DSN --value {word}",
        ),
        harmless=("kubectl create secret tls shop --cert=tls.crt",),
    ),
    _command(
        "token as the first argument",
        r"(?:cargo|vault|wandb) login|snyk auth|set[Aa]pi[Kk]ey|(?:add-|ngrok )authtoken|ConvertTo-SecureString"
        r"|operator unseal|set-initial-password|openssl passwd|nuget push [^\s,]+|github-oauth[a-z.]+|conda token set",
        r"\A(?: -[\w=-]+)* (?![a-z]+\b[^-])",
        secrets=(
            "cargo login {short}; vault login -no-print {short}; wandb login {hex32}; snyk auth {hex32}",
            "neo4j-admin set-initial-password {short}; conda token set {short}",
            "[\n  'cargo',\n  'login',\n  '{short}'\n]",
            "vault operator unseal {short}; openssl passwd -6 {short}; nuget push a.nupkg {short}",
            "composer config github-oauth.github.com {short}; ngrok authtoken {short}",
            "nuget setApiKey {short}; ngrok config add-authtoken {short}; ConvertTo-SecureString -String '{short}'",
        ),
        harmless=("vault login failed: permission denied", "vault login -method=aws role=ci"),
    ),
    _command(
        "password after a user's name",
        r"rabbitmqctl (?:add_user|change_password)|cf auth|\+login|http-basic\.[\w.-]+|mc alias set|net user"
        r"|htpasswd -[a-zA-Z]*(?:nb|b[A-Z]?n|n[A-Z]b)[a-zA-Z]*|(?:ht|mosquitto_)passwd -[a-zA-Z]*b[a-zA-Z]* [^\s,]+",
        r"\A(?: [\w-]+ https?:ARGUMENT)? ARGUMENT (?!/)",
        secrets=(
            "rabbitmqctl add_user ci {word}; poetry config http-basic.shop ci {word}; cf auth ci {word}",
            "rabbitmqctl change_password ci {word}; net user ci {word} /add; mosquitto_passwd -b passwd ci {word}",
            "steamcmd +login ci {word} +quit",
            "htpasswd -Bbn ci {word}; htpasswd -bc ./users ci {word}; mc alias set s3 http://minio:9000 ci {word}",
        ),
        harmless=("rabbitmqctl add_user ci $PASSWORD",),
    ),
    _command(
        "user and password in one argument",
        r"curl|http|etcdctl|lftp|smbclient|sqlplus|(?:exp|imp)dp|bundle config|mysqlsh",
        rf" (?:-[A-Za-z]{{0,5}}[uU]|-a(?![a-z])|--user|--proxy-user|--cert)(?: |=)?(?:{QUOTE})?[\w.@+/-]{{0,100}}+[:,%]"
        r"|\A(?: -\w+)* \w+/(?=\S+@|[^\s./]+(?!\S))|\A(?: set)?(?: -[\w-]+)* \w+\.[\w.-]+ [\w.-]+:"
        r"|\A(?: -[\w-]+)* \w+:(?=[^\s/]\S*@)",
        secrets=(
            "curl -sS -u admin:{word} localhost",
            "curl -u 'admin:{word} {word}' localhost; curl -u ci:-{word}",
            "http -a ci:{word} localhost; bundle config set --global gems.example.com ci:{word}",
            "curl --cert certs/ci.pem:{word} localhost; expdp shop/{word}",
            "['curl', '--user', 'admin:{word}', 'localhost']",
            "mysqlsh --sql ci:{word}@db; ['mysqlsh', 'ci:{word}@db']",
            "etcdctl --user=root:{word}; lftp -u ci,{word} host; smbclient -U ci%{word}; sqlplus -s shop/{word}@db",
        ),
        harmless=("curl -u admin localhost", "curl -u ci:$TOKEN localhost", "curl --proto -all,+https localhost"),
    ),
    _command(
        "password after a share's user",
        r"net use",
        r" /[uU](?:ser|SER)?:ARGUMENT (?!/)",
        secrets=(r"net use Z: \\files\builds /user:ci {word}",),
        harmless=(r"net use Z: \\files\builds /user:ci /persistent:no",),
    ),
    SecretKind(
        "value after a mark",
        r"pass:|::add-mask::|sonar\.login=|--otp",
        matching(
            r"""(?: (?<=[ ='"])pass: | ::add-mask:: | sonar\.login= | --otp(?:[ =]|',\ ) )
            (?:'([^'\n]++)'|["']?([^\s"'\\]++))""",
            is_given,
        ),
        secrets=(
            "openssl pkcs12 -passin pass:{word} -in a.p12",
            "echo ::add-mask::{word}",
            "mvn -Dsonar.login={word}",
            "npm publish --otp={short}; gem push --otp {short} a.gem",
        ),
        harmless=("openssl rsa -passin env:KEY_PASS", "first pass: 3 errors"),
    ),
    SecretKind(
        "secret on standard input",
        _READS_A_SECRET,
        _any_of(
            matching(rf"\b{_ECHO}{_WORD}(?=\ {{0,8}}\|[^\n]{{0,300}}?(?:{_READS_A_SECRET}))", is_given),
            matching(rf"(?:{_READS_A_SECRET})[^\n]{{0,300}}?(?:<<<\ ?|,\ input=b?(?=[\\\"'])){_WORD}", is_given),
            matching(rf"\+\ {_ECHO}{_WORD}(?=[ \t\r]*+\n{_TRACED}[^\n]{{0,300}}?(?:{_READS_A_SECRET}))", is_given),
            matching(rf"(?:{_READS_A_SECRET})[^\n]{{0,300}}+\n{_TRACED}{_ECHO}{_WORD}(?=[ \t\r]*+(?:$|\n))", is_given),
        ),
        secrets=(
            "echo {word} | docker login -u ci --password-stdin reg.example.com",
            "printf '%s' \"{word} {word}\" | gh auth login --with-token",
            "echo -n {word} | base64 -d | gpg --passphrase-fd 0; echo ci:{word} | chpasswd; echo {word} | sudo -S id",
            "docker login --password-stdin <<< '{word}'",
            "cat <<< '{word}' | docker login --password-stdin",
            "run(['docker', 'login', '--password-stdin'], input=b'{word}')",
            'Write-Output "{word}"  | docker login --password-stdin',
            "echo {word} | kinit ci; echo {word} | passwd --stdin ci; echo {word} | vault login -",
            "+ echo {word} \n+ docker login -u ci --password-stdin",
            "+ docker login -u ci --password-stdin\n+ echo {word}",
        ),
        harmless=('echo "$TOKEN" | docker login --password-stdin', "+ docker login --password-stdin\n+ echo logged in"),
    ),
)
