-- Dots, blanks and odd map keys are no reason to refuse a row, and a small timestamp is not a year.
CREATE TABLE odd (id text PRIMARY KEY, a int, "a.b" int, " " int, "_source" int, m map<text, text>, at timestamp) WITH cdc = true
INSERT INTO odd (id, a, "a.b", " ", "_source", m, at) VALUES ('q"r', 1, 2, 3, 4, {'': 'x', 'a..b': 'y', 'k': 'z'}, 2024)
#doc odd q\"r {"a":1,"a%2Eb":2,"%20":3,"%5Fsource":4,"m":{"":"x","a..b":"y","k":"z"}}
#hits odd 1 {"range":{"at":{"lt":"1971-01-01"}}}
