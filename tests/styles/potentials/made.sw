# Made up, in reduced units. The pair A B differs by its end, and B B stops early.
# epsilon sigma a lambda gamma costheta0 A B p q tol
A A A 1 1 1.8 4 1.2 -0.33
  7 0.6 4 0 0
A A B 1.1 0 0 4 0 -0.25 0 0 0 0 0
A B A 1.1 0 0 4 0 -0.25 0 0 0 0 0
A B B 1.2 1.04 1.7 6 0.9 -0.23
  7 0.6 4.5 0 0
B A A 1.1 1.02 1.75 5 1.05 -0.28
  7 0.6 4 0 0
B A B 1.1 0 0 5 0 -0.25 0 0 0 0 0
B B A 1.1 0 0 5 0 -0.25 0 0 0 0 0
B B B 1.3 1.06 1.65 7 0.75 -0.18
  7 0.6 4.5 0.5 0.005
