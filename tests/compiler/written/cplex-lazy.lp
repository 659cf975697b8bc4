\ENCODING=ISO-8859-1
\Problem name: 

Maximize
 obj1: 3 x_0#0 + 3 x_1#1 + 3 x_2#2 + n#3 - f#4 + my_y#5 + 2 u#6 + x8#7 + 7
Subject To
 rng:   x_0#0 + x_1#1 + x_2#2 + n#3 - Rgrng  = 5
 c2:    - n#3 + f#4 >= -4.5
 größe: my_y#5 + 2 u#6 <= 11
User Cuts
 u1: u#6 + my_y#5 <= 100
Lazy Constraints
 l1: u#6 + my_y#5 <= 3
Bounds
 0 <= x_0#0 <= 1
 0 <= x_1#1 <= 1
 0 <= x_2#2 <= 1
-3 <= n#3 <= 7
      f#4 Free
 0 <= my_y#5 <= 9
      u#6 >= 0
 0 <= x8#7 <= 1
-4 <= Rgrng <= 0
Binaries
 x_0#0  x_1#1  x_2#2  x8#7 
Generals
 n#3  u#6 
End
