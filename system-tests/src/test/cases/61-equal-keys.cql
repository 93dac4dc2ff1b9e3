-- Decimals of different scale are one clustering value, but two partition keys.
CREATE TABLE prices (p decimal, c decimal, v int, PRIMARY KEY (p, c)) WITH cdc = true
INSERT INTO prices (p, c, v) VALUES (1.0, 100.0, 1)
#doc prices [1.0,100] {"v":1}
INSERT INTO prices (p, c, v) VALUES (1.0, 100.00, 2)
INSERT INTO prices (p, c, v) VALUES (1.00, 100, 3)
#doc prices [1.0,100] {"v":2}
#count prices 2
