#!/bin/sh
# Usage: llama.sh MODEL.gguf [PROGRAM]
# Runs the endpoint adapter against llama.cpp's server on loopback, over HTTP and over TLS with a private
# authority. It needs llama.cpp, openssl and curl. Any small chat model serves: its judgement is not tested.
set -eu
model=$(realpath "${1:?name a model}")
program=$(realpath "${2:-$(dirname "$0")/../../../target/debug/crucible-gate}")
work=$(mktemp -d)
server=''
trap 'stop; rm -rf "$work"' EXIT
cd "$work"
export HOME="$work" XDG_CONFIG_HOME="$work/config" GIT_CONFIG_NOSYSTEM=1 NO_COLOR=1 KEY=secret
unset SSL_CERT_FILE SSL_CERT_DIR GITHUB_ACTIONS GITLAB_CI
port=18473

stop() {
    if [ -n "$server" ]; then kill "$server" && wait "$server"; fi
    server=''
}

# A small model rambles, so the template ends each prompt with short answers to copy.
empty='{"rulings": [], "findings": [], "last_resort": null}'
turn="<|im_start|>user\\nAny findings?<|im_end|>\\n<|im_start|>assistant\\n"
copied="$turn$empty<|im_end|>\\n"
template="{% for m in messages %}<|im_start|>{{ m.role }} {{ m.content }}<|im_end|>{% endfor %}{{ '$copied$copied$copied$turn' }}"

serve() {
    url=$1://127.0.0.1:$port
    shift
    stop
    llama-server -m "$model" --host 127.0.0.1 --port "$port" --api-key "$KEY" -np 1 --temp 0 -t 1 \
        --jinja --chat-template "$template" "$@" >"$work/server.log" 2>&1 &
    server=$!
    curl -fsS --noproxy '*' --cacert "$work/authority.pem" --retry 60 --retry-delay 1 --retry-all-errors "$url/health" >"$work/log" 2>&1
    mkdir -p "$XDG_CONFIG_HOME/crucible-gate"
    printf '[agents.local]\nurl = "%s"\napi_key_env = "KEY"\nmax_tokens = 600\nretries = 0\n' "$url" \
        >"$XDG_CONFIG_HOME/crucible-gate/config.toml"
}

# Reviews a new change, and looks for a pattern in what the gate prints.
expect() {
    pattern=$1
    shift
    rm -rf "$work/repo"
    git init -q "$work/repo"
    echo 'total = 1 + 1' >"$work/repo/app.py"
    status=0
    (cd "$work/repo" && git add . && env "$@" "$program" review run --agent local) >"$work/log" 2>&1 || status=$?
    if ! grep -Eq "$pattern" "$work/log"; then
        cat "$work/log"
        echo "llama.sh: $url: '$pattern' is not in the output" >&2
        exit 1
    fi
    echo "ok: $url: exit $status: $(grep -E -m 1 "$pattern" "$work/log")"
}

openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=authority -keyout authority.key -out authority.pem 2>"$work/log"
openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=server -CA authority.pem -CAkey authority.key -keyout server.key \
    -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE -out server.pem 2>"$work/log"

# Either shows that a reply was read as the schema's JSON. What the model claims in it may be invented.
answered='tokens in|its quote is not in the file'
serve http -c 4096
expect "$answered"
expect 'HTTP 401' KEY=wrong
serve http -c 256
expect "raise the server's context size"
serve https -c 4096 --ssl-key-file server.key --ssl-cert-file server.pem
expect 'is not trusted'
expect "$answered" SSL_CERT_FILE="$work/authority.pem"
