-- Every kind of key column can be searched, although _source does not have it.
CREATE TYPE berth_code (pier text, slot int)
CREATE TABLE berths (port text, "a.b" bigint, at timestamp, ref uuid, hash blob, fee decimal, code frozen<berth_code>, loads frozen<map<text, int>>, crew frozen<map<text, text>>, stops frozen<list<int>>, ship text, PRIMARY KEY ((port, "a.b"), at, ref, hash, fee, code, loads, crew, stops)) WITH cdc = true
INSERT INTO berths (port, "a.b", at, ref, hash, fee, code, loads, crew, stops, ship) VALUES ('Port Louis', 9007199254740993, 2024, 123e4567-e89b-12d3-a456-426614174000, 0x00ff, 1.50, {pier: 'east', slot: 9}, {'oil': 90}, {'cook': 'Ann'}, [1, 2], 'x')
INSERT INTO berths (port, "a.b", at, ref, hash, fee, code, loads, crew, stops, ship) VALUES ('', 9007199254740992, '2024-02-29T00:00:00Z', 123e4567-e89b-12d3-a456-426614174001, 0x, (decimal)1E+300 * (decimal)1E+100, {slot: 100}, {'oil': 1200, '': 1}, {}, [], 'y')
#count berths 2
#has berths {"ship":"x"}
#hits berths 1 {"match":{"port":"louis"}}
#hits berths 1 {"term":{"port.keyword":""}}
#hits berths 1 {"term":{"a%2Eb":9007199254740993}}
#hits berths 1 {"range":{"at":{"lt":"1971-01-01"}}}
#hits berths 1 {"term":{"ref":"123e4567-e89b-12d3-a456-426614174001"}}
#hits berths 1 {"term":{"hash":"AP8="}}
-- A clustering decimal loses its trailing zeros, since Cassandra finds 1.5 and 1.50 equal.
#hits berths 1 {"term":{"fee.keyword":"1.5"}}
#hits berths 1 {"range":{"code.slot":{"gt":50}}}
#hits berths 1 {"term":{"stops":2}}
-- So can the key of a static-only row, a renamed key, and that of a table that gains its first value.
CREATE TABLE docks (p int, c int, owner text STATIC, PRIMARY KEY (p, c)) WITH cdc = true
INSERT INTO docks (p, owner) VALUES (1, 'a')
#hits docks 1 {"bool":{"filter":{"term":{"p":1}},"must_not":{"exists":{"field":"c"}}}}
ALTER TABLE docks RENAME c TO slot
INSERT INTO docks (p, slot) VALUES (2, 5)
#hits docks 1 {"term":{"slot":5}}
CREATE TABLE buoys (id int PRIMARY KEY) WITH cdc = true
INSERT INTO buoys (id) VALUES (1)
#hits buoys 1 {"term":{"id":1}}
ALTER TABLE buoys ADD depth int
INSERT INTO buoys (id, depth) VALUES (2, 3)
#hits buoys 2 {"range":{"id":{"gte":1}}}
#typed-maps
#hits berths 1 {"range":{"loads.oil":{"gte":200}}}
#hits berths 1 {"term":{"crew.cook":"Ann"}}
