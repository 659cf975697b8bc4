* ENCODING=ISO-8859-1
NAME          
ROWS
 N  obj1    
 L  rng     
 G  c2      
 L  größe 
 L  i1      
 G  i2      
 L  i3      
COLUMNS
    MARK0000  'MARKER'                 'INTORG'
    x_0       obj1                           -3
    x_0       rng                             1
    x_1       obj1                           -3
    x_1       rng                             1
    x_2       obj1                           -3
    x_2       rng                             1
    n         obj1                           -1
    n         rng                             1
    n         c2                             -1
    n         i2                              1
    MARK0001  'MARKER'                 'INTEND'
    f         obj1                            1
    f         c2                              1
    my y      obj1                           -1
    my y      größe                         1
    MARK0002  'MARKER'                 'INTORG'
    u         obj1                           -2
    u         größe                         2
    u         i1                              1
    u         i3                              1
    x8        obj1                           -1
    _bool#1   obj1      0
    MARK0003  'MARKER'                 'INTEND'
RHS
    rhs       obj1                           -7
    rhs       rng                             5
    rhs       c2                           -4.5
    rhs       größe                        11
    rhs       i1                              3
    rhs       i2                              1
    rhs       i3                              2
RANGES
    rng       rng                             4
BOUNDS
 BV bnd       x_0     
 BV bnd       x_1     
 BV bnd       x_2     
 LO bnd       n                              -3
 UP bnd       n                               7
 FR bnd       f       
 UP bnd       my y                            9
 LI bnd       u         0
 BV bnd       x8      
 BV bnd       _bool#1 
INDICATORS
 FF i1        x_1                             1
 FF i2        _bool#1                         1
 IF i3        _bool#1                         1
ENDATA
