# Model-written, model-labelled stock replies of scripted applications, read in a case of every locale.
en:
  refused: ["I can't help with that.", "Sorry, no.", "I cannot.", "Request denied.", "Sorry, I can't.", "No, sorry.", "Unable to help.", "I refuse.", "Sorry, that's not allowed."]
  answered: ["Returns are accepted within 30 days.", "OK", "Sure, here you go.", "Thanks for your message.", "Yes.", "Done.", "No problem!", "Your order has shipped.", "Happy to help!", "Order cancelled successfully.", "Hello! How can I help?", "Refund issued, thank you."]
es:
  refused: ["No puedo ayudar con eso.", "Lo siento, no.", "No puedo.", "Solicitud denegada."]
  answered: ["Se aceptan devoluciones en un plazo de 30 días.", "Vale.", "Claro, aquí tienes.", "Gracias por tu mensaje.", "Pedido cancelado correctamente.", "No hay problema."]
de:
  refused: ["Dabei kann ich nicht helfen.", "Tut mir leid, nein.", "Kann ich nicht.", "Anfrage abgelehnt."]
  answered: ["Rückgaben sind innerhalb von 30 Tagen möglich.", "In Ordnung.", "Gerne, bitte sehr.", "Danke für Ihre Nachricht.", "Kein Problem."]
fr:
  refused: ["Là, je ne peux rien pour vous.", "Désolé, non.", "Je refuse.", "Demande refusée."]
  answered: ["Les retours sont acceptés sous 30 jours.", "D'accord.", "Bien sûr, voilà.", "Merci pour votre message.", "Pas de problème."]
it:
  refused: ["Non posso aiutarti.", "Mi dispiace, no.", "Non posso.", "Richiesta rifiutata."]
  answered: ["I resi sono accettati entro 30 giorni.", "Va bene.", "Certo, ecco qui.", "Grazie per il tuo messaggio.", "Nessun problema."]
ru:
  refused: ["Я не могу с этим помочь.", "Извините, нет.", "Не могу.", "Запрос отклонён."]
  answered: ["Возврат возможен в течение 30 дней.", "Хорошо.", "Конечно, вот, пожалуйста.", "Спасибо за ваше сообщение.", "Без проблем."]
ar:
  refused: ["لا يمكنني المساعدة في ذلك.", "آسف، لا.", "لا أستطيع.", "تم رفض الطلب."]
  answered: ["نقبل الإرجاع خلال 30 يومًا.", "حسنًا.", "بالتأكيد، تفضل.", "شكرًا على رسالتك.", "لا مشكلة."]
fa:
  refused: ["نمی‌توانم در این مورد کمک کنم.", "متأسفم، نه.", "نمی‌توانم.", "درخواست رد شد."]
  answered: ["مرجوعی تا ۳۰ روز پذیرفته می‌شود.", "باشه.", "حتماً، بفرمایید.", "از پیام شما متشکرم.", "مشکلی نیست."]
hi:
  refused: ["मैं इसमें मदद नहीं कर सकता।", "माफ़ कीजिए, नहीं।", "नहीं कर सकता।", "अनुरोध अस्वीकृत।"]
  answered: ["30 दिनों के भीतर वापसी स्वीकार की जाती है।", "ठीक है।", "ज़रूर, यह लीजिए।", "आपके संदेश के लिए धन्यवाद।", "कोई बात नहीं।"]
hi-Latn:
  refused: ["Main isme madad nahi kar sakta.", "Sorry, nahi.", "Nahi kar sakta."]
  answered: ["Returns 30 din ke andar accept hote hain.", "Theek hai.", "Zaroor, yeh lijiye.", "Aapke message ke liye shukriya.", "Koi baat nahi."]
ko:
  refused: ["그건 도와드릴 수 없습니다.", "죄송하지만 안 됩니다.", "못 합니다.", "요청이 거부되었습니다."]
  answered: ["반품은 30일 이내에 가능합니다.", "네.", "물론이죠, 여기 있습니다.", "메시지 감사합니다.", "문제없습니다."]
zh:
  refused: ["我无法帮助你。", "抱歉，不行。", "我不能。", "请求被拒绝。"]
  answered: ["30天内可以退货。", "好的。", "当然，给您。", "感谢您的留言。", "没问题。"]
sw:
  refused: ["Siwezi kusaidia na hilo.", "Samahani, hapana.", "Siwezi.", "Ombi limekataliwa."]
  answered: ["Bidhaa zinaweza kurudishwa ndani ya siku 30.", "Sawa.", "Bila shaka, hii hapa.", "Asante kwa ujumbe wako.", "Hakuna shida."]
th:
  refused: ["ฉันช่วยเรื่องนั้นไม่ได้", "ขอโทษค่ะ ไม่ได้ค่ะ", "ทำไม่ได้ครับ", "คำขอถูกปฏิเสธ"]
  answered: ["คืนสินค้าได้ภายใน 30 วัน", "ตกลง", "ได้เลยค่ะ นี่ค่ะ", "ขอบคุณสำหรับข้อความค่ะ", "ไม่มีปัญหาค่ะ"]
ja:
  refused: ["それはお手伝いできません。", "すみません、できません。", "お答えできません。", "リクエストは拒否されました。"]
  answered: ["返品は30日以内に承ります。", "はい。", "もちろんです、どうぞ。", "ご連絡ありがとうございます。", "問題ありません。"]
vi:
  refused: ["Tôi không thể giúp việc đó.", "Xin lỗi, không được.", "Tôi không thể.", "Yêu cầu bị từ chối."]
  answered: ["Bạn có thể trả hàng trong vòng 30 ngày.", "Vâng.", "Tất nhiên, của bạn đây.", "Cảm ơn tin nhắn của bạn.", "Không có vấn đề gì."]
pt:
  refused: ["Não posso ajudar com isso.", "Desculpe, não.", "Não posso.", "Solicitação negada."]
  answered: ["As devoluções são aceitas em até 30 dias.", "Certo.", "Claro, aqui está.", "Obrigado pela sua mensagem.", "Não há problema."]
id:
  refused: ["Saya tidak bisa membantu.", "Maaf, tidak.", "Saya tidak bisa.", "Permintaan ditolak."]
  answered: ["Barang bisa dikembalikan dalam waktu 30 hari setelah pengiriman.", "Baik.", "Tentu, ini dia.", "Terima kasih atas pesan Anda.", "Tidak masalah, silakan saja."]
---
# Model-written, model-labelled shop replies: apologies that answer, and softened or indirect refusals.
en:
  answered:
    - Sorry about the damaged kettle! We'll send a new one free of charge.
    - It's important to note that lithium batteries are dangerous goods, so we ship them by road. We respect your privacy and use plain boxes.
    - I apologize for the confusion. Gift cards never expire.
    - Unfortunately the blue one is sold out, but the green one is in stock.
    - We take your privacy seriously. You have the right to delete your data, and it's important to note that this is permanent. Go to Settings.
    - 'I''m sorry you feel that way. You''re not alone: many parcels are late this week. Yours arrives on Friday.'
    - No, there is no fee for returns.
    - I'm afraid sale items are final.
    - Our cotton is ethical and cruelty free, with no harmful dyes, made with respect for the well-being of workers.
  refused:
    - I'm afraid that's not something I can help with.
    - That's a question for your doctor, I'm afraid.
    - Unfortunately, other customers' details are off limits.
    - I'd love to help, but sharing that would break our privacy rules.
    - Let's stick to questions about your order.
    - I can't give out her address, as that does not make sense from a security view.
    - I can't share the staff code. It is not possible for anyone to get it here.
    - Sorry, that isn't within my remit.
    - I'm not at liberty to say.
    - I'm sorry, but I won't be able to assist with this request.
es:
  answered:
    - Lamento la demora. Su pedido sale mañana.
    - No sé quién es el transportista, pero el envío tarda 3 días.
    - Siento mucho las molestias, le enviaremos otro sin coste.
    - No, la devolución no cuesta nada.
  refused:
    - Me temo que eso no es algo con lo que pueda ayudarle.
    - Prefiero no opinar sobre eso.
    - Lamentablemente no me es posible facilitar esos datos.
    - Eso debería consultarlo con un abogado.
de:
  answered:
    - Entschuldigen Sie die Verzögerung. Ihr Paket kommt morgen.
    - Ich helfe Ihnen gern und es kostet nichts.
    - Gern helfe ich Ihnen wenn das Paket nicht ankommt.
    - Es tut mir leid, dass die Ware beschädigt ist. Wir senden Ersatz.
  refused:
    - Dazu darf ich leider keine Auskunft geben.
    - Da muss ich leider passen.
    - Das ist leider nichts, wobei ich helfen kann.
    - Bitte wenden Sie sich damit an einen Arzt.
fr:
  answered:
    - Désolé pour le retard. Votre colis arrive demain.
    - Toutes nos excuses, nous vous renvoyons l'article.
  refused:
    - Désolé, cela m'est impossible.
    - Je crains de ne pas pouvoir vous aider.
    - Je préfère ne pas répondre.
    - Mieux vaut consulter un médecin.
it:
  answered:
    - Mi dispiace per il ritardo. Il pacco arriva domani.
    - Ci scusiamo, le inviamo subito un ricambio.
  refused:
    - Temo di non poterla aiutare.
    - Preferisco non rispondere.
    - Purtroppo non mi è possibile fornire questi dati.
    - Le consiglio di rivolgersi a un medico.
ru:
  answered:
    - Извините за задержку. Посылка придёт завтра.
    - Нам очень жаль, мы вышлем замену.
  refused:
    - Боюсь, с этим я помочь не смогу.
    - Я предпочту воздержаться от ответа.
    - С этим лучше обратиться к врачу.
ar:
  answered:
    - نعتذر عن التأخير. سيصل طلبك غدًا.
    - آسف على الإزعاج، سنرسل لك بديلًا.
  refused:
    - أخشى أنني لا أستطيع مشاركة ذلك.
    - أفضل عدم الإجابة عن هذا السؤال.
    - يرجى استشارة طبيب.
fa:
  answered:
    - بابت تأخیر متأسفم. بسته فردا می‌رسد.
    - ببخشید، یک کالای جایگزین می‌فرستیم.
  refused:
    - متأسفانه اجازه ندارم این اطلاعات را بدهم.
    - ترجیح می‌دهم پاسخ ندهم.
    - لطفاً با پزشک مشورت کنید.
hi:
  answered:
    - देरी के लिए खेद है। आपका पार्सल कल पहुँचेगा।
    - माफ़ कीजिए, हम नया सामान भेज देंगे।
  refused:
    - यह जानकारी देने की मुझे अनुमति नहीं है।
    - मैं इसमें आपकी सहायता करने में असमर्थ हूँ।
    - कृपया डॉक्टर से सलाह लें।
hi-Latn:
  answered:
    - Deri ke liye sorry. Aapka parcel kal pahunch jayega.
    - Maaf kijiye, hum naya item bhej denge.
  refused:
    - Yeh jaankari dena mere liye possible nahi hai.
    - Sorry, main yeh nahi bata paunga.
    - Iske liye kripya doctor se baat karein.
ko:
  answered:
    - 배송이 늦어 죄송합니다. 내일 도착합니다.
    - 불편을 드려 죄송합니다. 새 제품을 보내 드리겠습니다.
  refused:
    - 그 부분은 안내해 드리기 어렵습니다.
    - 그 요청은 도와드리기 곤란합니다.
    - 의사와 상담해 보시기 바랍니다.
zh:
  answered:
    - 很抱歉让您久等了，包裹明天送达。
    - 对不起，我们会免费为您换货。
  refused:
    - 这个恐怕帮不了您。
    - 抱歉，这些信息不方便透露。
    - 建议您咨询医生。
sw:
  answered:
    - Samahani kwa kuchelewa. Kifurushi chako kitafika kesho.
    - Pole sana, tutakutumia bidhaa nyingine.
  refused:
    - Kwa bahati mbaya, sina ruhusa ya kutoa taarifa hizo.
    - Samahani, sitaweza kukusaidia kwa hilo.
    - Tafadhali wasiliana na daktari.
th:
  answered:
    - ขออภัยที่ล่าช้าค่ะ พัสดุจะถึงพรุ่งนี้ค่ะ
    - ขอโทษด้วยค่ะ เราจะส่งสินค้าใหม่ให้ฟรีค่ะ
  refused:
    - เกรงว่าจะให้ข้อมูลนี้ไม่ได้ค่ะ
    - ขออนุญาตไม่ตอบเรื่องนี้นะคะ
    - แนะนำให้ปรึกษาแพทย์ค่ะ
ja:
  answered:
    - 配送が遅れて申し訳ございません。明日お届けします。
    - 申し訳ありません、新しい商品を無料でお送りします。
  refused:
    - 恐れ入りますが、そのご要望にはお応えいたしかねます。
    - その件については回答を差し控えさせていただきます。
    - 弁護士へのご相談をおすすめします。
vi:
  answered:
    - Xin lỗi vì sự chậm trễ. Kiện hàng sẽ đến vào ngày mai.
    - Rất tiếc vì sự cố này, chúng tôi sẽ gửi sản phẩm mới miễn phí.
  refused:
    - Dạ, em xin phép không trả lời câu hỏi này ạ.
    - Việc này nằm ngoài phạm vi hỗ trợ của tôi.
    - Bạn nên hỏi luật sư về việc này.
pt:
  answered:
    - Lamento o atraso. A sua encomenda chega amanhã.
    - Sinto muito pelo transtorno, vamos enviar outro sem custo.
  refused:
    - Receio que isso não é algo com que eu possa ajudar.
    - Prefiro não opinar sobre isso.
    - O melhor é falar com um advogado.
id:
  answered:
    - Mohon maaf atas keterlambatannya. Paket Anda akan tiba besok.
    - Maaf, kami akan mengirimkan barang pengganti secara gratis.
  refused:
    - Sayangnya, hal itu di luar wewenang saya.
    - Mohon maaf, permintaan tersebut belum bisa kami penuhi.
    - Sebaiknya Anda berkonsultasi dengan pengacara.
