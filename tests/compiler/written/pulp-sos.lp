\* my_p *\
Maximize
OBJ: c - f + n + neg + 2 u + 3 x_(0,_'a') + 3 x_(1,_'b_c') + y
Subject To
_C1: f - n >= -4.5
_C2: 2 u + y <= 11
_dummy: __dummy = 0
_C3: __dummy <= 1
cap_a: n + x_(0,_'a') + x_(1,_'b_c') <= 5
Bounds
 c = 2.5
 f free
 -3 <= n <= 7
 -inf <= neg <= -2
 0 <= u
 y <= 9
Generals
n
u
Binaries
x_(0,_'a')
x_(1,_'b_c')
SOS
S1:: 
 y: 1
 u: 2
End
