"""The job of test_sdks.py on boto 2, which speaks API 2011-12-05."""

import json
import sys
from urllib.parse import urlsplit

from boto.dynamodb.condition import GT
from boto.dynamodb.layer2 import Layer2
from boto.regioninfo import RegionInfo

endpoint, name, large_name, large_count = sys.argv[1:]
url = urlsplit(endpoint)
region = RegionInfo(name="local", endpoint=url.hostname)
db = Layer2("local", "local", is_secure=False, port=url.port, region=region)

table = db.create_table(name, db.create_schema("pk", str, "sk", int), 10, 10)
table.refresh(wait_for_active=True)
for number in range(10, -1, -1):
    table.new_item("a", number).put()
assert table.has_item("a", 1)
assert not table.has_item("a", 11)

pages, start = [], None
while start or not pages:
    page = table.query("a", GT(0), request_limit=4, max_results=4, exclusive_start_key=start)
    pages.append([item["sk"] for item in page])
    start = page.last_evaluated_key

batches, sizes = 0, {}
batch = db.new_batch_list()
batch.add_batch(db.get_table(large_name), list(range(int(large_count))))
reply = batch.submit()
while reply:
    batches += 1
    sizes.update(
        {item["pk"]: len(item["filler"]) for item in reply["Responses"][large_name]["Items"]}
    )
    reply = batch.resubmit()

print(json.dumps({"pages": pages, "batches": batches, "sizes": sizes}))
