-- A table that comes back with another key and other types is searchable by the new ones.
CREATE TABLE reborn (id int PRIMARY KEY, v int, w text) WITH cdc = true
INSERT INTO reborn (id, v, w) VALUES (1, 7, 'old')
#doc reborn 1 {"v":7}
DROP TABLE reborn
CREATE TABLE reborn (id text, n int, v text, w frozen<tuple<int, int>>, PRIMARY KEY (id, n)) WITH cdc = true
INSERT INTO reborn (id, n, v, w) VALUES ('a', 1, 'two words', (1, 2))
#ids reborn [["a",1]]
#doc reborn ["a",1] {"v":"two words","w":{"index_0":1,"index_1":2}}
#hits reborn 1 {"match":{"v":"words"}}
