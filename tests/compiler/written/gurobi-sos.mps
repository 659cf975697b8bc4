NAME my model
OBJSENSE MAX
ROWS
 N  OBJ
 E  rng     
 G  r[0,a]  
 L  R2      
COLUMNS
    MARKER    'MARKER'                 'INTORG'
    x[0,a]    OBJ       3
    x[0,a]    rng       1
    x[0,b]    OBJ       3
    x[0,b]    rng       1
    x[1,a]    OBJ       3
    x[1,a]    rng       1
    x[1,b]    OBJ       3
    x[1,b]    rng       1
    n         OBJ       1
    n         rng       1
    n         r[0,a]    -1
    MARKER    'MARKER'                 'INTEND'
    f         OBJ       -1
    f         r[0,a]    1
    fix       OBJ       1
    MARKER    'MARKER'                 'INTORG'
    u         OBJ       2
    u         R2        2
    MARKER    'MARKER'                 'INTEND'
    y         OBJ       1
    y         R2        1
    neg       OBJ       1
    unused    OBJ       0
    Rgrng     rng       1
RHS
    RHS1      OBJ       -7
    RHS1      rng       5
    RHS1      r[0,a]    -4.5
    RHS1      R2        11
BOUNDS
* Note: variable lower bounds are 0 unless specified otherwise
 BV BND1      x[0,a]  
 BV BND1      x[0,b]  
 BV BND1      x[1,a]  
 BV BND1      x[1,b]  
 LO BND1      n         -3
 UP BND1      n         7
 FR BND1      f       
 FX BND1      fix       2.5
 LI BND1      u         0
 UP BND1      y         9
 MI BND1      neg     
 UP BND1      neg       -2
 UP BND1      Rgrng     4
SOS
 S1 s0
    y            1
    u            2
 S2 s1
    x[0,a]       3
    x[1,a]       2
    x[0,b]       1
ENDATA
