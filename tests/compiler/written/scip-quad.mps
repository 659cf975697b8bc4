* SCIP STATISTICS
*   Problem name     : model
*   Variables        : 7 (3 binary, 2 integer, 0 implicit integer, 2 continuous)
*   Constraints      : 4
NAME          model
OBJSENSE
  MAX
ROWS
 N  Obj 
 L  rng 
 G  c2 
 L  c3 
 L  c4 
COLUMNS
    INTSTART  'MARKER'                            'INTORG'                           
    x[0]      Obj                              3  rng                              1 
    x[0]      c4                               0 
    x[1]      Obj                              3  rng                              1 
    x[1]      c4                               0 
    x[2]      rng                              1  Obj                              3 
    n         rng                              1  c4                               0 
    n         Obj                              1  c2                              -1 
    u         Obj                              2  c4                               1 
    u         c3                               2 
    INTEND    'MARKER'                            'INTEND'                           
    f         c2                               1  Obj                             -1 
    y#1       c3                               1  Obj                              1 
RHS
    RHS       rng                              5  c2                            -4.5 
    RHS       c3                              11  c4                               4 
    RHS       Obj                             -7 
RANGES
    RANGE     rng                              4 
BOUNDS
 BV Bound     x[0]                               
 BV Bound     x[1]                               
 BV Bound     x[2]                               
 LO Bound     n                               -3 
 UP Bound     n                                7 
 PL Bound     u                                  
 FR Bound     f                                  
 UP Bound     y#1                              9 
QCMATRIX c4
    n         n                              0.5 
    n         n                              0.5 
    x[0]      x[1]                             1 
    x[1]      x[0]                             1 
ENDATA