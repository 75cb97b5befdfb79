"""The console, time, files, URLs and threads."""

TABLE = r"""
type System
  in java.lang
  static out -> Console = sys.stdout
  static err -> ErrorConsole = sys.stderr
  static currentTimeMillis() -> long = time.time_ns() // 1000000
  static nanoTime() -> long = time.monotonic_ns()
  static lineSeparator() -> String = os.linesep
  static getenv(String) -> String? = os.environ.get($1)
type Console
  println() = print()
  println(text) = print($1)
  println(char) = print($1)
  println(long) = print($1)
  print(text) = print($1, end="")
  printf format(String, Object...) = print(java.format($1, $2), end="")
type ErrorConsole
  println() = print(file=$0)
  println(text) = print($1, file=$0)
  print(text) = print($1, end="", file=$0)
type Thread
  in java.lang
  static sleep(long) = time.sleep($1 / 1000)
  static currentThread() -> CurrentThread = threading.current_thread()
type CurrentThread
  getName() -> String = $0.name
  getId() -> long = $0.ident
  sleep(long) = time.sleep($1 / 1000)
type TimeUnit
  in java.util.concurrent
  static MILLISECONDS -> TimeUnit = 0.001
  static SECONDS -> TimeUnit = 1
  static MINUTES -> TimeUnit = 60
  sleep(long) = time.sleep($1 * $0)
type AtomicInteger = java.AtomicInteger
  in java.util.concurrent.atomic AtomicInteger AtomicLong
  new() = java.AtomicInteger()
  new(long) = java.AtomicInteger($1)
  get intValue longValue() -> int = $0.value
  set(long) does $0.value = $1
  incrementAndGet() -> int = $0.add(1)
  decrementAndGet() -> int = $0.add(-1)
  addAndGet(long) -> int = $0.add($1)
  getAndIncrement() does $0.add(1)
  getAndIncrement() -> int = $0.add(1) - 1
  getAndAdd(long) -> int = $0.add($1) - $1
type Random = random.Random
  in java.util
  in java.util.concurrent ThreadLocalRandom
  new() = random.Random()
  static current() -> Random = random
  nextInt(int) -> natural = $0.randrange($1)
  nextInt(int, int) -> int = $0.randrange($1, $2)
  nextDouble() -> double = $0.random()
type UUID = uuid.UUID
  in java.util
  static randomUUID() -> UUID = uuid.uuid4()
  toString() -> String = str($0)

type Date = datetime
  in java.util
  new() = datetime.now()
  new(long) = datetime.fromtimestamp($1 / 1000)
  getTime() -> long = round($0.timestamp() * 1000)
  before(Date) -> boolean = $0 < $1
  after(Date) -> boolean = $0 > $1
  toString $text() -> String = $0.astimezone().strftime("%a %b %d %H:%M:%S %Z %Y")
type LocalDateTime = datetime
  in java.time
  static now() -> LocalDateTime = datetime.now()
  format(DateFormat) -> String = $0.strftime($1)
  toString $text() -> String = $0.isoformat()
type LocalDate = datetime
  in java.time
  static now() -> LocalDate = datetime.now().date()
  format(DateFormat) -> String = $0.strftime($1)
type DateFormat = str
  in java.text DateFormat SimpleDateFormat
  in java.time.format DateTimeFormatter
  static new ofPattern(date_pattern) -> DateFormat = $1
  format(Date) -> String = $1.strftime($0)
  format(LocalDateTime) -> String = $1.strftime($0)
  format(long) -> String = datetime.fromtimestamp($1 / 1000).strftime($0)
  parse(String) -> Date = java.parse_date($1, $0)

type URLEncoder
  in java.net
  static encode(String) -> String = java.url_encode($1, "utf-8")
  static encode(String, String) -> String = java.url_encode($1, $2)
type URLDecoder
  in java.net
  static decode(String) -> String = unquote_plus($1)
  static decode(String, String) -> String = unquote_plus($1, $2)

type File = Path
  in java.io
  static separator -> String = os.sep
  new(String) = Path($1)
  new(String, String) = Path(f"{$1}/{$2}")
  new(File, String) = Path(f"{$1}/{$2}")
  exists() -> boolean = $0.exists()
  isDirectory() -> boolean = $0.is_dir()
  isFile() -> boolean = $0.is_file()
  getName() -> String = $0.name
  getPath toString() -> String = str($0)
  getAbsolutePath() -> String = str($0.absolute())
  getParentFile() -> File = $0.parent
  mkdir() does $0.mkdir(exist_ok=True)
  mkdirs() does $0.mkdir(parents=True, exist_ok=True)
  createNewFile() does $0.touch()
  delete() does $0.unlink(missing_ok=True)
type OpenFile
  close() = $0.close()
  flush() = $0.flush()
type FileOutputStream extends OpenFile = BinaryIO
  in java.io FileOutputStream OutputStream BufferedOutputStream
  new(FileOutputStream) = $1
  new(String) = open($1, "wb")
  new(File) = open($1, "wb")
  new(Object, boolean) = open($1, "ab" if $2 else "wb")
  write(Bytes) = $0.write($1)
type Writer extends OpenFile = TextIO
  in java.io Writer FileWriter BufferedWriter PrintWriter OutputStreamWriter
  new(Writer) = $1
  new(String) = open($1, "w", encoding="utf-8", newline="")
  new(File) = open($1, "w", encoding="utf-8", newline="")
  new(String, boolean) = open($1, "a" if $2 else "w", encoding="utf-8", newline="")
  new(File, boolean) = open($1, "a" if $2 else "w", encoding="utf-8", newline="")
  new(FileOutputStream) = TextIOWrapper($1, "utf-8", newline="")
  new(FileOutputStream, String) = TextIOWrapper($1, $2, "replace", newline="")
  write(String) = $0.write($1)
  append print(text) does $0.write($1)
  println(text) = $0.write($1 + os.linesep)
  println newLine() = $0.write(os.linesep)
type FileInputStream extends OpenFile = BinaryIO
  in java.io
  new(String) = open($1, "rb")
  new(File) = open($1, "rb")
type Reader extends OpenFile = TextIO
  in java.io Reader FileReader BufferedReader InputStreamReader
  new(Reader) = $1
  new(String) = open($1, encoding="utf-8")
  new(File) = open($1, encoding="utf-8")
  new(FileInputStream) = TextIOWrapper($1, "utf-8")
  new(FileInputStream, String) = TextIOWrapper($1, $2)
  readLine() -> String? = java.read_line($0)
"""
