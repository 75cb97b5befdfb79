"""Strings, numbers, regular expressions and exceptions."""

TABLE = r"""
type Object
  in java.lang
  toString() -> String? = java.to_string($0)
  equals(Object) -> boolean = $0 == $1
  getClass() -> Class = type($0)
  new() = object()
type Class = type
  in java.lang
  getSimpleName() -> String = $0.__name__
type Enum
  name toString() -> String = $0.value
  static valueOf(String) -> E = $0($1)
  static values() -> E[] = list($0)
type Marker
  in java.io Serializable
type Closeable
  in java.io Closeable
  in java.lang AutoCloseable
  close() = $0.close()
type Array = list[$0]
  length -> natural = len($0)
  clone() -> This = list($0)
type void = None
type boolean = bool
type char = str
type int = int
type long = int
type double = float

type String = str
  in java.lang String CharSequence
  new() = ""
  new(String) = $1
  new(Bytes, String) = $1.decode($2, "replace")
  length() -> natural = len($0)
  isEmpty() -> boolean = len($0) == 0
  isBlank() -> boolean = java.is_blank($0)
  charAt(index) -> char = $0[$1]
  toCharArray() -> char[] = list($0)
  contains(String) -> boolean = $1 in $0
  startsWith(String) -> boolean = $0.startswith($1)
  endsWith(String) -> boolean = $0.endswith($1)
  equalsIgnoreCase(String) -> boolean = java.equals_ignore_case($0, $1)
  indexOf(String) -> int = $0.find($1)
  indexOf(char) -> int = $0.find($1)
  indexOf(String, int) -> int = $0.find($1, max($2, 0))
  indexOf(char, int) -> int = $0.find($1, max($2, 0))
  lastIndexOf(String) -> int = $0.rfind($1)
  lastIndexOf(char) -> int = $0.rfind($1)
  startsWith(String, index) -> boolean = $0.startswith($1, $2)
  substring(int) -> String = java.substring($0, $1)
  substring(int, int) -> String = java.substring($0, $1, $2)
  concat(String) -> String = $0 + $1
  repeat(index) -> String = $0 * $1
  trim() -> String = java.trim($0)
  toLowerCase() -> String = $0.lower()
  toUpperCase() -> String = $0.upper()
  replace(String, String) -> String = $0.replace($1, $2)
  replace(char, char) -> String = $0.replace($1, $2)
  replaceAll(String, String) -> String = java.replace_all($0, $1, $2)
  replaceFirst(String, String) -> String = java.replace_first($0, $1, $2)
  matches(String) -> boolean = java.matches($0, $1)
  split(String) -> String[] = java.split($0, $1)
  split(String, int) -> String[] = java.split($0, $1, $2)
  getBytes() -> Bytes = $0.encode()
  getBytes(String) -> Bytes = $0.encode($1, "replace")
  static valueOf(Array<char>) -> String = "".join($1)
  static valueOf(text) -> String = $1
  static format(String, Object...) -> String = java.format($1, $2)
  static join(String, Collection) -> String = $1.join(map(java.text, $2))
  static join(String, String...) -> String = $1.join(map(java.text, [$2]))
type Bytes = bytes
  length -> natural = len($0)
type StringBuilder = java.StringBuilder
  in java.lang StringBuilder StringBuffer
  new() = java.StringBuilder()
  new(int) = java.StringBuilder()
  new(String) = java.StringBuilder($1)
  append(text) -> This = $0.append($1)
  toString $text() -> String = $0.text
  length() -> natural = len($0.text)
  indexOf(String) -> int = $0.text.find($1)
  lastIndexOf(String) -> int = $0.text.rfind($1)
  substring(int) -> String = java.substring($0.text, $1)
  substring(int, int) -> String = java.substring($0.text, $1, $2)
  deleteCharAt(int) -> This = $0.delete_char_at($1)
type Charsets
  in java.nio.charset StandardCharsets Charset
  static UTF_8 -> String = "utf-8"
  static ISO_8859_1 -> String = "iso-8859-1"
  static forName(String) -> String = $1

type Number
  intValue longValue() -> int = int($0)
  doubleValue floatValue() -> double = float($0)
type Integer extends Number = int
  in java.lang Integer Short
  static MAX_VALUE -> natural = 2**31 - 1
  static MIN_VALUE -> int = -2**31
  static parseInt(String) -> int = java.parse_int($1)
  static valueOf new(String) -> Integer = java.parse_int($1)
  static valueOf new(int) -> Integer = $1
  static toString(int) -> String = str($1)
type Long extends Number = int
  in java.lang
  static MAX_VALUE -> long = 2**63 - 1
  static parseLong(String) -> long = java.parse_int($1, bits=64)
  static valueOf new(String) -> Long = java.parse_int($1, bits=64)
  static valueOf new(long) -> Long = $1
  static toString(long) -> String = str($1)
type Double extends Number = float
  in java.lang Double Float
  static parseDouble parseFloat(String) -> double = float($1)
  static valueOf new(String) -> Double = float($1)
  static valueOf new(double) -> Double = $1
  static toString(text) -> String = $1
type Boolean = bool
  in java.lang
  static TRUE -> Boolean = True
  static FALSE -> Boolean = False
  static parseBoolean valueOf(String) -> boolean = java.equals_ignore_case("true", $1)
  booleanValue() -> boolean = $0
type Character = str
  in java.lang
  static isDigit(char) -> boolean = $1.isdecimal()
  static isLetter(char) -> boolean = $1.isalpha()
type BigDecimal = Decimal
  in java.math
  static ZERO -> BigDecimal = Decimal(0)
  new(String) = Decimal($1)
  new(long) = Decimal($1)
  add(BigDecimal) -> BigDecimal = $0 + $1
  subtract(BigDecimal) -> BigDecimal = $0 - $1
  multiply(BigDecimal) -> BigDecimal = $0 * $1
  intValue longValue() -> int = int($0)
  doubleValue() -> double = float($0)
type Math
  in java.lang
  static abs(int) -> natural = abs($1)
  static abs(long) -> long = abs($1)
  static abs(double) -> double = abs($1)
  static max(int, int) -> int = max($1, $2)
  static max(long, long) -> long = max($1, $2)
  static max(double, double) -> double = max($1, $2)
  static min(int, int) -> int = min($1, $2)
  static min(long, long) -> long = min($1, $2)
  static min(double, double) -> double = min($1, $2)
  static ceil(double) -> double = float(math.ceil($1))
  static floor(double) -> double = float(math.floor($1))
  static round(double) -> long = math.floor($1 + 0.5)
  static pow(double, double) -> double = math.pow($1, $2)
  static sqrt(double) -> double = math.sqrt($1)
  static random() -> double = random.random()
type Objects
  in java.util
  static isNull(Object) -> boolean = $1 is None
  static nonNull(Object) -> boolean = $1 is not None
  static equals(Object, Object) -> boolean = $1 == $2
  static toString(text) -> String = $1

type Pattern = java.Pattern
  in java.util.regex
  static CASE_INSENSITIVE -> int = re.IGNORECASE
  static DOTALL -> int = re.DOTALL
  static MULTILINE -> int = re.MULTILINE
  static compile(String) -> Pattern = java.Pattern($1)
  static compile(String, int) -> Pattern = java.Pattern($1, $2)
  static matches(String, String) -> boolean = java.matches($2, $1)
  static quote(String) -> String = "\\Q" + $1.replace("\\E", "\\E\\\\E\\Q") + "\\E"
  matcher(String) -> Matcher = $0.matcher($1)
  pattern toString() -> String = str($0)
type Matcher = java.Matcher
  in java.util.regex
  find() -> boolean = $0.find()
  matches() -> boolean = $0.matches()
  group() -> String = $0.group()
  group(int) -> String? = $0.group($1)
  group(String) -> String? = $0.group($1)
  start() -> natural = $0.found.start()
  end() -> natural = $0.found.end()
  replaceAll(String) -> String = $0.replace_all($1)

type Exception = Exception
  in java.lang Exception Throwable
  new() = Exception()
  new(String) = Exception($1)
  getMessage getLocalizedMessage() -> String = str($0)
  toString() -> String = repr($0)
  printStackTrace() = traceback.print_exception($0)
type RuntimeException extends Exception = RuntimeError
  in java.lang
  new() = RuntimeError()
  new(Object) = RuntimeError($1)
  new(String, Exception) = RuntimeError($1, $2)
type IllegalStateException extends RuntimeException = RuntimeError
  in java.lang
  new(String) = RuntimeError($1)
type IllegalArgumentException extends RuntimeException = ValueError
  in java.lang IllegalArgumentException NumberFormatException
  in java.text ParseException
  in com.alibaba.fastjson JSONException
  in com.alibaba.fastjson2 JSONException
  new(Object) = ValueError($1)
type NullPointerException extends RuntimeException = TypeError
  in java.lang
type IndexOutOfBoundsException extends RuntimeException = IndexError
  in java.lang IndexOutOfBoundsException ArrayIndexOutOfBoundsException
        StringIndexOutOfBoundsException
type ArithmeticException extends RuntimeException = ArithmeticError
  in java.lang
type InterruptedException extends Exception = InterruptedError
  in java.lang
type IOException extends Exception = OSError
  in java.io
  new(String) = OSError($1)
type FileNotFoundException extends IOException = OSError
  in java.io
type UnsupportedEncodingException extends Exception = UnicodeError
  in java.io
"""
