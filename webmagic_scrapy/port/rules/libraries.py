"""The libraries that crawlers use most: loggers, Apache Commons, jsoup and fastjson."""

TABLE = r"""
type Logger = logging.Logger
  in org.slf4j Logger LoggerFactory
  in org.apache.log4j Logger LogManager
  in org.apache.logging.log4j Logger LogManager
  in org.apache.commons.logging Log LogFactory
  static getLogger getLog(Object...) -> Logger = logging.getLogger(__name__)
  isDebugEnabled() -> boolean = $0.isEnabledFor(logging.DEBUG)
  isInfoEnabled() -> boolean = $0.isEnabledFor(logging.INFO)

type StringUtils
  in org.apache.commons.lang3
  in org.apache.commons.lang
  static EMPTY -> String = ""
  static isEmpty(String) -> boolean = not $1
  static isNotEmpty(String) -> boolean = bool($1)
  static isBlank(String) -> boolean = java.is_blank($1)
  static isNotBlank(String) -> boolean = not java.is_blank($1)
  static equals(String, String) -> boolean = $1 == $2
  static trimToEmpty(String) -> String = java.trim($1 or "")
  static trim(String) -> String? = $1 and java.trim($1)
  static defaultString(String) -> String = $1 or ""
  static contains(String, String) -> boolean = None not in ($1, $2) and $2 in $1
  static substringBefore(String, String) -> String? = $1 and $1.partition($2)[0]
  static substringAfter(String, String) -> String? = $1 and $1.partition($2)[2]
  static isNumeric(String) -> boolean = ($1 or "").isdecimal()
  static join(Collection, String) -> String = java.join($1, $2)
  static join(Array, String) -> String = java.join($1, $2)
type SpringStringUtils
  in org.springframework.util StringUtils
  static isEmpty(Object) -> boolean = $1 in (None, "")
  static hasLength(String) -> boolean = bool($1)
  static hasText(String) -> boolean = not java.is_blank($1)
type CollectionUtils
  in org.apache.commons.collections
  in org.apache.commons.collections4
  in org.springframework.util
  static isEmpty(Object) -> boolean = not $1
  static isNotEmpty(Object) -> boolean = bool($1)
type DigestUtils
  in org.apache.commons.codec.digest
  static md5Hex(String) -> String = hashlib.md5($1.encode()).hexdigest()
type Lists
  in com.google.common.collect
  static newArrayList(Collection<T>) -> List<T> = list($1)
  static newArrayList(T...) -> List<T> = [$1]

type Jsoup
  in org.jsoup
  static parse(String) -> Document = Html($1).document
  static parse(String, String) -> Document = Html($1, $2).document
type Element = @Element
  in org.jsoup.nodes
  select getElementsByTag getElementsByClass getElementsByAttribute(String) -> Elements
  getElementsByAttributeValue getElementsByAttributeValueStarting getElementsByAttributeValueEnding
        getElementsByAttributeValueContaining(String, String) -> Elements
  selectFirst getElementById(String) -> Element?
  children siblingElements parents getAllElements() -> Elements
  child(index) -> Element
  parent nextElementSibling previousElementSibling() -> Element?
  text ownText wholeText html outerHtml data tagName id className val baseUri() -> String
  attr absUrl(String) -> String
  hasAttr hasClass(String) -> boolean
  hasText() -> boolean
  remove()
  toString() -> String = str($0)
type Document extends Element = @Document
  in org.jsoup.nodes
  body head() -> Element
  title() -> String
type Elements extends List<Element> = @Elements
  in org.jsoup.select
  select(String) -> Elements
  eq(int) -> Elements
  next prev() -> Elements
  first last() -> Element?
  text html outerHtml val() -> String
  attr(String) -> String
  hasAttr hasClass(String) -> boolean
  eachText() -> List<String>
  eachAttr(String) -> List<String>
  remove() -> Elements
  toString() -> String = str($0)

type JSON
  in com.alibaba.fastjson
  in com.alibaba.fastjson2
  static parse(String) -> Object? = java.parse_json($1)
  static parseObject(String) -> JSONObject? = java.parse_json($1, dict)
  static parseArray(String) -> JSONArray? = java.parse_json($1, list)
  static toJSONString(Object) -> String = java.to_json($1)
  toJSONString toString() -> String = java.to_json($0)
type JSONObject extends Map<String, Object?> & JSON & JsonGetters = java.JsonObject
  in com.alibaba.fastjson
  in com.alibaba.fastjson2
  new() = java.JsonObject()
  new(boolean) = java.JsonObject()
  new(Map) = java.JsonObject($1)
type JSONArray extends List<Object?> & JSON & JsonGetters = java.JsonArray
  in com.alibaba.fastjson
  in com.alibaba.fastjson2
  new() = java.JsonArray()
type JsonGetters
  getString(Object) -> String? = $0.get_string($1)
  getInteger(Object) -> Integer? = $0.get_number($1, int)
  getLong(Object) -> Long? = $0.get_number($1, int)
  getDouble getFloat(Object) -> Double? = $0.get_number($1, float)
  getIntValue(Object) -> int = $0.get_number($1, int) or 0
  getLongValue(Object) -> long = $0.get_number($1, int) or 0
  getDoubleValue getFloatValue(Object) -> double = $0.get_number($1, float) or 0.0
  getBigDecimal(Object) -> BigDecimal? = $0.get_number($1, Decimal)
  getBoolean(Object) -> Boolean? = $0.get_boolean($1)
  getBooleanValue(Object) -> boolean = bool($0.get_boolean($1))
  getJSONObject(Object) -> JSONObject? = $0.get_object($1)
  getJSONArray(Object) -> JSONArray? = $0.get_array($1)
"""
