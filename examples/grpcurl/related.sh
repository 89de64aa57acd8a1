#!/bin/sh
# Adds a page to the demo wiki and asks for a list: related.sh [HOST:PORT]
# With a key, add: -H "authorization: Bearer KEY"
set -eu
address=${1:-127.0.0.1:50051}
proto=$(dirname "$0")/../../proto

grpcurl -plaintext -import-path "$proto" -proto seealso/v1/pages.proto -d '{
  "pages": [{
    "title": "Otter map",
    "text": "A map of the rivers where the [[Otter]] hunts and has its [[Holt]].",
    "fields": {"price": 12}
  }]
}' "$address" seealso.v1.PageService/AddPages

# The server has reflection, so the .proto files can also be left out.
grpcurl -plaintext -d '{"title": "Otter", "where": ["price>10"]}' \
    "$address" seealso.v1.RelatedService/RelatedTitles
