\ Model my model
\ LP format - for model browsing. Use MPS format to capture full model detail.
Maximize
  3 x[0,a] + 3 x[0,b] + 3 x[1,a] + 3 x[1,b] + n - f + fix + 2 u + y + neg
   + 0 unused + 7 Constant + [ 6 x[0,a] * n - 2 n ^2 ] / 2 
Subject To
 rng: x[0,a] + x[0,b] + x[1,a] + x[1,b] + n + Rgrng = 5
 r[0,a]: - n + f >= -4.5
 R2: 2 u + y <= 11
 q[1]: u + [ 2 x[0,a] * x[1,b] + n ^2 ] <= 4
Bounds
\ Note: variable lower bounds are 0 unless specified otherwise
 -3 <= n <= 7
 f free
 fix = 2.5
 y <= 9
 -infinity <= neg <= -2
 Rgrng <= 4
 Constant = 1
Binaries
 x[0,a] x[0,b] x[1,a] x[1,b]
Generals
 n u
End
