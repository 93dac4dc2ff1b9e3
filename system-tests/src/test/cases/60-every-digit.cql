-- Digits that a double cannot hold stay in the document, as numbers.
CREATE TABLE digits (id int PRIMARY KEY, d decimal, l list<decimal>, f float, x double) WITH cdc = true
INSERT INTO digits (id, d, l) VALUES (1, 1234567890.12345678901234567890123, [0.10000000000000000000001])
INSERT INTO digits (id, d, f, x) VALUES (2, 19.99, NaN, -Infinity)
#doc digits 1 {"d":1234567890.12345678901234567890123,"l":[0.10000000000000000000001]}
#doc digits 2 {"d":19.99,"f":"NaN","x":"-Infinity"}
#hits digits 2 {"range":{"d":{"gt":19}}}
