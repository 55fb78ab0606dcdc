# Changes one member of each type of column in all.json, and some of fields and outputs.
s/"fill": 40/"fill": 41/
s/hour(x) \* 100/hour(x) * 60/
s/40\.5/41/
s/"xxh3"/"legacy"/
s/\[3, 1, 7\]/[1, 3, 7]/
s/"num_buckets": 5/"num_buckets": 6/
s/12345/54321/
s/"weight_key": "scores"/"weight_key": "price"/
s/"sum", "init/"mean", "init/
s/"seed": 3/"seed": 4/
s/"max_norm": 1\.5/"max_norm": 2/
s/"nfkc"/"nfc"/
s/"base": 16/"base": 10/
s/"pad": "left"/"pad": "right"/
s/"dtype": "uint8"/"dtype": "int8"/
s/\["stamp", "scaled"\]/["scaled", "stamp"]/
