"""With --fields, one feature cannot both hold a -1 and leave it out."""

from support import BAD_DATA, make_spec


def test_a_minus_one_that_is_both_dropped_and_kept_is_a_bad_row(featcol):
    columns = {
        "i": {"type": "identity", "num_buckets": 3},
        "pair": {"type": "crossed", "keys": ["i", "s"], "hash_bucket_size": 9},
    }
    spec = make_spec(columns, "sparse")
    featcol.run(spec, "i,s\n1,a\n", "--fields", out="x.tfrecord").ok()
    refused = featcol.run(spec, "i,s\n1,a\n-1,a\n", "--fields", out="x.tfrecord")
    refused.fails(BAD_DATA, "input.csv:3", "drops -1")
