\ Model my model
\ LP format - for model browsing. Use MPS format to capture full model detail.
Maximize multi-objectives
  OBJ0: Priority=2 Weight=1 AbsTol=1e-06 RelTol=0
   0 fix + u + 0 neg + 0 unused
  OBJ1: Priority=1 Weight=1 AbsTol=1e-06 RelTol=0
   y
Subject To
 rng: x[0,a] + x[0,b] + x[1,a] + x[1,b] + n + Rgrng = 5
 r[0,a]: - n + f >= -4.5
 R2: 2 u + y <= 11
Bounds
\ Note: variable lower bounds are 0 unless specified otherwise
 -3 <= n <= 7
 f free
 fix = 2.5
 y <= 9
 -infinity <= neg <= -2
 Rgrng <= 4
Binaries
 x[0,a] x[0,b] x[1,a] x[1,b]
Generals
 n u
End
