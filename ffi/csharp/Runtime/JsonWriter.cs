using System;
using System.Collections;
using System.Globalization;
using System.Text;

namespace Wego
{
    /// <summary>Writes the keys of one object. Those that are null are left out.</summary>
    sealed class JsonWriter
    {
        readonly StringBuilder text = new StringBuilder();

        internal static string Write(Writable value, Action<JsonWriter> addMore = null)
        {
            var json = new JsonWriter();
            value.Write(json);
            addMore?.Invoke(json);
            return "{" + json.text + "}";
        }

        internal void Add(string key, object value)
        {
            if (value == null) return;
            text.Append(text.Length > 0 ? "," : "").Append(Quote(key)).Append(':').Append(Spell(value));
        }

        static string Spell(object value)
        {
            if (value == null) return "null";
            if (value is JsonValue) return Spell(((JsonValue)value).Inner);
            if (value is string) return Quote((string)value);
            if (value is bool) return (bool)value ? "true" : "false";
            if (value is Enum) return Quote(Words.Spell(value));
            if (value is Cell) return "[" + (Cell)value + "]";
            if (value is Slot && ((Slot)value).IsInventory) return Quote("inventory");
            if (value is Writable) return Write((Writable)value);
            if (value is IDictionary) return Write(new UnknownOrder { Json = new JsonValue(value) });
            if (!(value is IEnumerable)) return Convert.ToString(value, CultureInfo.InvariantCulture);
            var list = new StringBuilder();
            foreach (var item in (IEnumerable)value) list.Append(list.Length > 0 ? "," : "").Append(Spell(item));
            return "[" + list + "]";
        }

        static string Quote(string plain)
        {
            var quoted = new StringBuilder("\"");
            foreach (var letter in plain)
            {
                if (letter < ' ' || letter == '"' || letter == '\\') quoted.AppendFormat("\\u{0:x4}", (int)letter);
                else quoted.Append(letter);
            }
            return quoted.Append('"').ToString();
        }
    }
}
